# Continued training of a pretrained model in full, on a GPU.
batch_tokens: 4096
learning_rate: 0.00003
schedule: constant
warmup: 50
clip_norm: 1.0
dropout: 0.1
label_smoothing: 0.1
checkpoint_every: 100
patience: 5
max_checkpoints: 40
keep_best: 1
