"""The robustness card: what a system does with text that is not as clean as its training data."""

from jhu_robust.evaluation.card.comparison import compare_cards
from jhu_robust.evaluation.card.measuring import measure_card
from jhu_robust.evaluation.card.whole import robustness_card
from jhu_robust.results.card import Card, CardComparison

__all__ = ["Card", "CardComparison", "compare_cards", "measure_card", "robustness_card"]
