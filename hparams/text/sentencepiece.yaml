# Post and Duh 2019, section 2.1: SentencePiece on raw text, at the best size of Table 3.
tokenizer: none
subwords: sentencepiece
size: 24000
shared: true
