# About the largest that learns from real text in half an hour on one core.
encoder_layers: 2
decoder_layers: 2
size: 128
feed_forward: 512
heads: 4
tying: all
embedding_init: normal
head_start: true
max_length: 99
