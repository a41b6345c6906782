# Post and Duh 2019, section 2.1: the Moses pipeline, then 32,000 joint merge operations.
tokenizer: moses
subwords: bpe
size: 32000
shared: true
