"""Splits a document into lines and joins their translations, for translating, checking and scoring alike."""
