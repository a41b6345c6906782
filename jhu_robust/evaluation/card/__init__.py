"""The robustness card: what a system does with text that is not as clean as its training data."""

from jhu_robust.evaluation.card.making import phemt_alone, robustness_card
from jhu_robust.evaluation.card.steps import CompareCards, MeasureCard
from jhu_robust.results.card import CardComparison

__all__ = ["CardComparison", "CompareCards", "MeasureCard", "phemt_alone", "robustness_card"]
