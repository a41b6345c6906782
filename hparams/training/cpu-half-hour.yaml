# For the small model.
batch_tokens: 1024
learning_rate: 0.003
schedule: linear
warmup: 400
decay_updates: 7000
adam_betas: [0.9, 0.98]
dropout: 0.05
checkpoint_every: 500
