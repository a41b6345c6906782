"""Metrics, with confidence intervals and paired significance tests. BLEU and chrF are built in."""

from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.scoring import Score, corpus_bleu, corpus_chrf, score_systems, sentence_chrf
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.results.scores import MetricScore

__all__ = [
    "Metric",
    "MetricScore",
    "MetricSetup",
    "Score",
    "ScoringSettings",
    "corpus_bleu",
    "corpus_chrf",
    "score_systems",
    "sentence_chrf",
]
