# Post and Duh 2019, section 2.2.
batch_tokens: 4096
learning_rate: 0.0002
checkpoint_every: 5000
patience: 10
# The paper takes "Sockeye's defaults", which we read as those of release 1.18, current in 2019. There, Adam
# has betas of 0.9 and 0.999, with no warm-up or clipping. The patience is 32, and the length penalty is 1.
# When it lowers the rate, it goes on from where it is, whereas Sockeye 3 reloads the best weights.
schedule: plateau
plateau_factor: 0.7
plateau_patience: 8
dropout: 0.1
label_smoothing: 0.1
