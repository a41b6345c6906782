# For the tiny model. So short a training cannot overfit, and dropout would only slow it.
batch_tokens: 512
learning_rate: 0.008
schedule: linear
warmup: 150
decay_updates: 2000
adam_betas: [0.9, 0.98]
dropout: 0.0
checkpoint_every: 200
