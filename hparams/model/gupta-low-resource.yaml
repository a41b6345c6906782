# Gupta et al. 2019, for IWSLT14.
encoder_layers: 6
decoder_layers: 6
size: 512
feed_forward: 1024
heads: 4
tying: all
norm: post
# Assumed:
embedding_init: normal
max_length: 250
