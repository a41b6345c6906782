"""The robustness card: what a system does with text that is not as clean as its training data."""

from jhu_robust.evaluation.card.whole import robustness_card
from jhu_robust.results.card import CardComparison

__all__ = ["CardComparison", "robustness_card"]
