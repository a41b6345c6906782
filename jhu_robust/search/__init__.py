"""Hyperparameter search: spaces, sampling by Optuna, and successive halving."""

from jhu_robust.search.space import SearchSettings, Space
from jhu_robust.search.trial import Order, Trial

__all__ = ["Order", "SearchSettings", "Space", "Trial"]
