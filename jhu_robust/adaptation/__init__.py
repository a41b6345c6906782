"""Moving a trained system to another domain."""
