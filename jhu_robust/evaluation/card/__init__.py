"""The robustness card: what a system does with text that is not as clean as its training data."""

from jhu_robust.evaluation.card.comparison import compare_cards
from jhu_robust.evaluation.card.measuring import Card, measure_card

__all__ = ["Card", "compare_cards", "measure_card"]
