# Post and Duh 2019, section 3.1: KyTea, then Moses, then BPE for each side, at the size of system a.
tokenizer: kytea
subwords: bpe
size: 30000
shared: false
