"""Filtering a noisy bitext: cheap first passes, then a pair scorer, then a selection."""

from jhu_robust.filtering.dual_cross_entropy import dual_cross_entropy
from jhu_robust.filtering.scorer import PairScore, PairScorer, PairScorerSetup
from jhu_robust.filtering.scoring import score_pairs
from jhu_robust.filtering.settings import PassSettings, SelectionSettings

__all__ = [
    "PairScore",
    "PairScorer",
    "PairScorerSetup",
    "PassSettings",
    "SelectionSettings",
    "dual_cross_entropy",
    "score_pairs",
]
