"""Hyperparameter search: spaces, sampling by Optuna, and successive halving."""

from jhu_robust.search.settings import SearchSettings
from jhu_robust.search.space import Range, Space
from jhu_robust.search.trial import Order, Trial

__all__ = ["Order", "Range", "SearchSettings", "Space", "Trial"]
