# A second stage for the tiny model, with `mix` and `interpolate`. A first stage of a minute has much left
# to learn, so the rate is high.
optimizer: muon
batch_tokens: 1024
learning_rate: 0.008
schedule: linear
warmup: 15
decay_updates: 270
adam_betas: [0.9, 0.98]
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 90
cpu_bfloat16: true
