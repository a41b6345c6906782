# One token for each character of the raw text. Raise model.max_length to match, about fivefold.
tokenizer: none
subwords: characters
shared: true
