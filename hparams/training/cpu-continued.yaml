# Continued training of the tiny or the small model.
batch_tokens: 1024
learning_rate: 0.0002
schedule: constant
warmup: 20
adam_betas: [0.9, 0.98]
dropout: 0.1
checkpoint_every: 25
patience: 4
max_checkpoints: 16
