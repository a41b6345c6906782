# Post and Duh 2019, section 2.2.
batch_tokens: 4096
learning_rate: 0.0002
checkpoint_every: 5000
patience: 10
# Sockeye 1.18's defaults:
schedule: plateau
plateau_factor: 0.7
plateau_patience: 8
dropout: 0.1
label_smoothing: 0.1
