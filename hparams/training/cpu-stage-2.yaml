# A second stage for the small model after `muon-hour`, with `mix` and `interpolate`.
batch_tokens: 1024
learning_rate: 0.0002
schedule: constant
warmup: 20
adam_betas: [0.9, 0.98]
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 50
patience: 4
max_checkpoints: 12
cpu_bfloat16: true
