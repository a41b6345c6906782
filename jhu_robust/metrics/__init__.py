"""Metrics, with confidence intervals and paired significance tests."""

from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.scoring import Score, score_systems
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.results.scores import MetricScore

__all__ = ["Metric", "MetricScore", "MetricSetup", "Score", "ScoringSettings", "score_systems"]
