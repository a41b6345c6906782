# For the tiny model, in about a minute on one core. So short a training cannot overfit.
optimizer: muon
batch_tokens: 1024
learning_rate: 0.012
schedule: linear
warmup: 50
decay_updates: 450
adam_betas: [0.9, 0.98]
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 90
cpu_bfloat16: true
