# LoRA for a chat model of up to some 10 billion weights, on one GPU of 80 GB.
lora_rank: 16
batch_tokens: 4096
learning_rate: 0.0001
schedule: constant
warmup: 20
clip_norm: 1.0
dropout: 0.0
label_smoothing: 0.0
checkpoint_every: 100
patience: 3
max_checkpoints: 40
keep_best: 1
