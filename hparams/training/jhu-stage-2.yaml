# Post and Duh 2019, section 3.2: continued training, with the rate of system a in Table 5.
batch_tokens: 4096
learning_rate: 0.0003
checkpoint_every: 50
patience: 16
max_checkpoints: 30
# Sockeye 1.18's defaults:
schedule: plateau
plateau_factor: 0.7
plateau_patience: 8
dropout: 0.1
label_smoothing: 0.1
