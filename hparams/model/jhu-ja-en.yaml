# Post and Duh 2019, Table 5, system a.
encoder_layers: 4
decoder_layers: 4
size: 512
feed_forward: 2048
heads: 8
# Sockeye 1.18's defaults:
tying: none
norm: pre
embedding_init: xavier
max_length: 99
