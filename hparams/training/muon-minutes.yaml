# For the small model, in about ten minutes on one core.
optimizer: muon
batch_tokens: 2048
learning_rate: 0.012
schedule: linear
warmup: 30
decay_updates: 1200
adam_betas: [0.9, 0.98]
muon_momentum: 0.9
# So short a training cannot overfit, and these two would only slow it.
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 400
cpu_bfloat16: true
sampled_softmax: true
