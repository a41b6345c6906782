"""Filtering a noisy bitext: cheap first passes, then dual cross-entropy, then a selection."""

from jhu_robust.filtering.dual_cross_entropy import PairScore, dual_cross_entropy, score_pairs
from jhu_robust.filtering.settings import PassSettings, SelectionSettings

__all__ = ["PairScore", "PassSettings", "SelectionSettings", "dual_cross_entropy", "score_pairs"]
