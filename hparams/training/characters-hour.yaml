# For the small model with characters: up to an hour on one core in bfloat16, and two hours in float32.
optimizer: muon
batch_tokens: 4096
learning_rate: 0.006
schedule: linear
warmup: 150
decay_updates: 11200
adam_betas: [0.9, 0.98]
muon_scale: 0.25
muon_momentum: 0.95
muon_decay: 0.05
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 800
cpu_bfloat16: true
