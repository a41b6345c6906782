# Learns the generated corpus in two minutes on one core.
encoder_layers: 2
decoder_layers: 2
size: 64
feed_forward: 192
heads: 4
tying: all
embedding_init: normal
max_length: 99
