"""Metrics, with confidence intervals and paired significance tests."""

from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.neural import release_metric_models
from jhu_robust.metrics.scoring import Evaluation, Score, corpus_bleu, score_systems, sentence_chrf
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.results.scores import MetricScore

__all__ = [
    "Evaluation",
    "Metric",
    "MetricScore",
    "MetricSetup",
    "Score",
    "ScoringSettings",
    "corpus_bleu",
    "release_metric_models",
    "score_systems",
    "sentence_chrf",
]
