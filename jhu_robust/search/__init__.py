"""Hyperparameter search: spaces, sampling by Optuna, and successive halving."""
