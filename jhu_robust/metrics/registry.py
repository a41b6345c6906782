"""The metrics, by name."""

from collections.abc import Iterable

from jhu_robust.errors import InputError
from jhu_robust.metrics.metric import Metric
from jhu_robust.metrics.neural import BertScore, Comet, ReferenceFreeComet
from jhu_robust.metrics.sacrebleu_metrics import Bleu, Chrf, ChrfPlusPlus, Ter
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.metrics.terms import TERMS, TermRate
from jhu_robust.registry import Registry
from jhu_robust.results.scores import MetricInfo, MetricScore, ScoreRow

METRICS: Registry[Metric] = Registry(
    "metric",
    "jhu_robust.metrics",
    Metric,
    {
        "bleu": Bleu,
        "chrf": Chrf,
        "chrf++": ChrfPlusPlus,
        "ter": Ter,
        TERMS: TermRate,
        "bertscore": BertScore,
        "comet": Comet,
        "comet-qe": ReferenceFreeComet,
    },
)

STANDARD_METRICS = ("bleu", "chrf")
"""These are always computed, because results.json promises their keys."""


def further_metrics(names: Iterable[str]) -> tuple[str, ...]:
    """Those of `names` that are not standard, each once. Raises InputError for one that cannot be used."""
    further = tuple(name for name in dict.fromkeys(names) if name not in STANDARD_METRICS)
    for name in further:
        METRICS[name]
        if taken := sorted({*ScoreRow.__annotations__, "file", "kind"}.intersection(MetricScore.keys(name))):
            raise InputError(f"A metric cannot be called '{name}': the results use the key '{taken[0]}'.")
    return further


def require_usable(names: Iterable[str]) -> None:
    """Raises InputError, which says what to install, if one of these metrics cannot score here."""
    for name in names:
        if obstacle := METRICS[name].obstacle():
            raise InputError(f"The metric '{name}' cannot be computed. {obstacle}")


def metric_info(name: str) -> MetricInfo:
    metric = METRICS[name]
    return {
        "name": name,
        "label": metric.label or name,
        "decimals": metric.decimals,
        "higher_is_better": metric.higher_is_better,
    }


def metric_versions(names: Iterable[str], settings: ScoringSettings | None = None) -> dict[str, str]:
    """The versions of the libraries of these metrics and, given the settings, of their models."""
    versions: dict[str, str] = {}
    for name in names:
        versions |= METRICS.package_version(name) | METRICS[name].tools()
        versions |= METRICS[name].model_versions(settings) if settings else {}
    return versions
