"""Machine translation that survives noisy text."""

__version__ = "0.1.0"
