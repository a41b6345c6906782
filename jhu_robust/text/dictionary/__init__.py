"""Translations of single words: those that a dictionary lists, and those that the training text shows."""
