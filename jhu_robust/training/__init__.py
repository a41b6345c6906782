"""The steps that make a system: training and tuning a model, translating a corpus, storing the result."""
