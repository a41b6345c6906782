# The protocol of Gupta et al. 2019, for the small model and a few tens of thousands of short pairs.
batch_tokens: 1024
max_epochs: 12
patience: null
checkpoint_every: epoch
keep_best: 3
learning_rate: 0.003
dropout: 0.1
schedule: inverse_sqrt
warmup: 300
adam_betas: [0.9, 0.98]
