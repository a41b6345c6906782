# Gupta et al. 2019, section 3.1. Four batches to an update stand for the paper's four GPUs.
batch_tokens: 4000
accumulate: 4
max_epochs: 150
patience: null
checkpoint_every: epoch
keep_best: 3
# The first of the values that the paper tries:
learning_rate: 0.0005
dropout: 0.3
# Assumed, from the original Transformer:
schedule: inverse_sqrt
warmup: 4000
adam_betas: [0.9, 0.98]
label_smoothing: 0.1
