# Gupta et al. 2019, for Europarl and Common Crawl: Transformer-base.
encoder_layers: 6
decoder_layers: 6
size: 512
feed_forward: 2048
heads: 8
tying: all
norm: post
# Assumed:
embedding_init: normal
max_length: 250
