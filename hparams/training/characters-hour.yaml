# For the small model with characters, in about an hour on one core.
optimizer: muon
batch_tokens: 4096
learning_rate: 0.008
schedule: linear
warmup: 150
decay_updates: 3600
adam_betas: [0.9, 0.98]
muon_scale: 0.25
muon_momentum: 0.92
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 400
cpu_bfloat16: true
