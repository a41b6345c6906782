# Post and Duh 2019, section 2.2.
encoder_layers: 6
decoder_layers: 6
size: 512
feed_forward: 2048
heads: 8
tying: all
# Sockeye 1.18's defaults:
norm: pre
embedding_init: xavier
max_length: 99
