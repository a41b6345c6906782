"""The version. It stands apart because the package's `__init__` imports the modules that need it."""

__version__ = "0.1.0"
