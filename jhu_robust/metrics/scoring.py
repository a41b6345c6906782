"""Scoring systems against references. sacreBLEU and numpy load only when a score is asked for."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, NamedTuple

from jhu_robust.errors import InputError
from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.registry import METRICS, STANDARD_METRICS, further_metrics, metric_versions
from jhu_robust.metrics.sacrebleu_metrics import Bleu, Chrf
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.results.scores import MetricScore, ScoreFields
from jhu_robust.text.kytea import KyTea


@dataclass(frozen=True)
class Score:
    """One system's scores. Intervals are at 95%, and a p-value is None for the baseline or without one."""

    bleu: float
    chrf: float
    signature: str
    chrf_signature: str
    bleu_ci: tuple[float, float]
    chrf_ci: tuple[float, float]
    bleu_p: float | None
    chrf_p: float | None
    segments: int
    further: Mapping[str, MetricScore] = field(default_factory=dict, hash=False)
    """The scores of the metrics beside BLEU and chrF, by name."""

    @property
    def metrics(self) -> dict[str, MetricScore]:
        """The score of every metric, by name."""
        return {name: MetricScore.in_row(vars(self), name) for name in STANDARD_METRICS} | dict(self.further)

    def to_json(self) -> dict[str, Any]:
        row = {key: getattr(self, key) for key in ScoreFields.__annotations__}
        for name, score in self.metrics.items():
            row |= score.to_json(name)
        return row


class Resampled(NamedTuple):
    score: float
    resamples: list[float]


def corpus_bleu(
    hypotheses: Sequence[str],
    references: Sequence[str],
    settings: ScoringSettings,
    *,
    kytea: KyTea | None = None,
) -> float:
    _check_lengths({"the system": hypotheses}, references)
    setup, scored = _with_references(MetricSetup(references, settings, kytea=kytea))
    metric = Bleu(setup)
    return _corpus_score(metric, metric.statistics(scored(hypotheses)))


def corpus_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    _check_lengths({"the system": hypotheses}, references)
    setup, scored = _with_references(MetricSetup(references, ScoringSettings()))
    metric = Chrf(setup)
    return _corpus_score(metric, metric.statistics(scored(hypotheses)))


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> list[float]:
    _check_lengths({"the system": hypotheses}, references)
    _require_any(references)
    metric = Chrf(MetricSetup(references, ScoringSettings()))
    return [metric.score(row, 1) for row in metric.statistics(hypotheses)]


def score_systems(
    hypotheses: Mapping[str, Sequence[str]],
    references: Sequence[str],
    settings: ScoringSettings,
    baseline: str | None = None,
    *,
    extra_references: Sequence[Sequence[str | None]] = (),
    kytea: KyTea | None = None,
    metrics: Iterable[str] = (),
    sources: Sequence[str] | None = None,
) -> dict[str, Score]:
    """Scores each named system by BLEU, chrF and any further `metrics`, some of which need the `sources`.

    A reference that is None or blank is missing, and a segment that has no reference is not scored. With
    `kytea`, translations and references are segmented before BLEU.
    """
    if not hypotheses:
        raise InputError("There is no system to score.")
    if baseline is not None and baseline not in hypotheses:
        raise InputError(f"The baseline '{baseline}' is not among the systems: {', '.join(hypotheses)}.")
    _check_lengths(hypotheses, references)
    _check_lengths({f"reference {n}": extra for n, extra in enumerate(extra_references, 2)}, references)
    _check_lengths({} if sources is None else {"the source": sources}, references)
    setup, scored = _with_references(MetricSetup(references, settings, extra_references, sources, kytea))
    further, hypotheses = (
        further_metrics(metrics),
        {name: scored(texts) for name, texts in hypotheses.items()},
    )
    by_metric = {name: _compare(name, setup, hypotheses, baseline) for name in (*STANDARD_METRICS, *further)}

    def score(system: str) -> Score:
        standard: dict[str, Any] = {}
        for name in STANDARD_METRICS:
            standard.update(zip(MetricScore.keys(name), by_metric[name][system], strict=True))
        return Score(
            **standard, segments=len(setup.references), further={n: by_metric[n][system] for n in further}
        )

    return {system: score(system) for system in hypotheses}


def resampled_bleu(
    hypotheses: Iterable[Sequence[str]],
    references: Sequence[str],
    settings: ScoringSettings,
    *,
    kytea: KyTea | None = None,
) -> list[Resampled]:
    """Scores several translations of one test set, all under the same resamples."""

    def checked(texts: Sequence[str]) -> Sequence[str]:
        _check_lengths({"the system": texts}, references)
        return scored(texts)

    setup, scored = _with_references(MetricSetup(references, settings, kytea=kytea))
    return _resample(Bleu(setup), map(checked, hypotheses))


def _with_references(given: MetricSetup) -> tuple[MetricSetup, Callable[[Sequence[str]], list[str]]]:
    """The segments that have a reference, and a function that picks the same ones from any other text."""
    rows = zip(given.references, *given.extra_references, strict=True)
    # They are sorted, because chrF takes the first of two references that score the same.
    by_segment = [sorted(text for text in row if text and text.strip()) for row in rows]
    _require_any(chain.from_iterable(by_segment))

    def scored(texts: Sequence[str]) -> list[str]:
        return list(compress(texts, by_segment))

    kept = list(filter(None, by_segment))
    further = [[row[n] if n < len(row) else None for row in kept] for n in range(1, max(map(len, kept)))]
    sources = None if given.sources is None else scored(given.sources)
    return replace(
        given, references=[row[0] for row in kept], extra_references=further, sources=sources
    ), scored


def _require_any(references: Iterable[str]) -> None:
    if not any(reference.strip() for reference in references):
        raise InputError("The reference is empty, so there is nothing to score against.")


def _check_lengths(texts: Mapping[str, Sequence[str | None]], references: Sequence[str]) -> None:
    # sacreBLEU would stop at the shorter list without a word.
    for name, segments in texts.items():
        if len(segments) != len(references):
            raise InputError(
                f"There are {len(segments)} segments for {name}, but {len(references)} in the reference. "
                "Both need the same number."
            )


def _corpus_score(metric: Metric, statistics: Sequence[Sequence[float]]) -> float:
    return float(metric.score([sum(column) for column in zip(*statistics, strict=True)], len(statistics)))


def _resample(metric: Metric, hypotheses: Iterable[Sequence[str]]) -> list[Resampled]:
    from jhu_robust.metrics import bootstrap

    segments, settings = len(metric.setup.references), metric.setup.settings
    statistics = metric.statistics_of_each(list(hypotheses))
    for table in statistics:
        if len(table) != segments or not all(math.isfinite(number) for row in table for number in row):
            raise InputError(
                f"The metric {type(metric).__name__} must give a row of finite numbers for each of the "
                f"{segments} segments."
            )
    totals = bootstrap.resampled_totals(statistics, settings.resamples, settings.seed)
    return [
        Resampled(_corpus_score(metric, table), [float(metric.score(row, segments)) for row in rows.tolist()])
        for table, rows in zip(statistics, totals, strict=True)
    ]


def _compare(
    name: str, setup: MetricSetup, hypotheses: Mapping[str, Sequence[str]], baseline: str | None
) -> dict[str, MetricScore]:
    from jhu_robust.metrics import bootstrap

    if METRICS[name].needs_sources and setup.sources is None:
        raise InputError(f"The metric '{name}' needs the source text.")
    metric = METRICS[name](setup)
    scored = dict(zip(hypotheses, _resample(metric, hypotheses.values()), strict=True))
    signature = metric.signature or "|".join(map(":".join, metric_versions([name]).items()))
    scores = {}
    for system, (score, resamples) in scored.items():
        p = None
        if baseline is not None and system != baseline:
            p = bootstrap.p_value(resamples, scored[baseline].resamples, score - scored[baseline].score)
        scores[system] = MetricScore(score, bootstrap.confidence_interval(resamples), p, signature)
    return scores
