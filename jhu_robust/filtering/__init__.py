"""Filtering a noisy bitext: cheap first passes, then a pair scorer, then a selection."""

from jhu_robust.filtering.scorer import PairScore, PairScorer, PairScorerSetup
from jhu_robust.filtering.settings import EncoderSettings, PassSettings, SelectionSettings

__all__ = [
    "EncoderSettings",
    "PairScore",
    "PairScorer",
    "PairScorerSetup",
    "PassSettings",
    "SelectionSettings",
]
