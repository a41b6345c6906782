"""The metrics, by name."""

from collections.abc import Iterable

from jhu_robust.errors import InputError
from jhu_robust.metrics.metric import Metric
from jhu_robust.metrics.sacrebleu_metrics import Bleu, Chrf
from jhu_robust.registry import Registry
from jhu_robust.results.scores import MetricInfo, MetricScore, ScoreRow

METRICS: Registry[Metric] = Registry("metric", "jhu_robust.metrics", Metric, {"bleu": Bleu, "chrf": Chrf})

STANDARD_METRICS = ("bleu", "chrf")
"""These are always computed, because results.json promises their keys."""


def further_metrics(names: Iterable[str]) -> tuple[str, ...]:
    """Those of `names` that are not standard, each once. Raises InputError for one that cannot be used."""
    further = tuple(name for name in dict.fromkeys(names) if name not in STANDARD_METRICS)
    for name in further:
        METRICS[name]
        if taken := sorted({*ScoreRow.__annotations__, "file"}.intersection(MetricScore.keys(name))):
            raise InputError(f"A metric cannot be called '{name}': the results use the key '{taken[0]}'.")
    return further


def metric_info(name: str) -> MetricInfo:
    metric = METRICS[name]
    return {
        "name": name,
        "label": metric.label or name,
        "decimals": metric.decimals,
        "higher_is_better": metric.higher_is_better,
    }


def metric_versions(names: Iterable[str]) -> dict[str, str]:
    """The versions of all that shapes the scores of these metrics."""
    versions: dict[str, str] = {}
    for name in names:
        versions |= METRICS.package_version(name) | METRICS[name].tools()
    return versions
