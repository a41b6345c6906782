# For the small model, in under an hour on one core. It suits 300,000 pairs or more, which it sees about once.
optimizer: muon
batch_tokens: 4096
learning_rate: 0.008
schedule: linear
warmup: 150
decay_updates: 2800
adam_betas: [0.9, 0.98]
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 400
cpu_bfloat16: true
sampled_softmax: true
