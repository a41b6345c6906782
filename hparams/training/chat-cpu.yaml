# LoRA for a chat model of some 150 million weights, in about 45 minutes on one core.
lora_rank: 16
batch_tokens: 256
learning_rate: 0.001
schedule: linear
warmup: 10
decay_updates: 360
clip_norm: 1.0
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 180
keep_best: 1
cpu_bfloat16: true
