# One token for each character of the raw text. Length limits that you have not set yourself become five times as high.
tokenizer: none
subwords: characters
shared: true
