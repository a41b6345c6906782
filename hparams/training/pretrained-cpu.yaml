# Continued training of a pretrained model of some 60 million weights, in half an hour on one core.
lora_rank: 16
batch_tokens: 768
learning_rate: 0.001
schedule: linear
warmup: 10
decay_updates: 500
clip_norm: 1.0
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 125
keep_best: 1
cpu_bfloat16: true
