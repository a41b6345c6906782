"""Scoring systems against references. sacreBLEU and numpy load only when a score is asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jhu_robust.corpus.lines import require_text
from jhu_robust.metrics.evaluation import (
    Evaluation,
    Resampled,
    check_lengths,
    checked_statistics,
    composed,
    corpus_score,
    resample,
    with_references,
)
from jhu_robust.metrics.metric import MetricSetup
from jhu_robust.metrics.registry import METRICS, STANDARD_METRICS, further_metrics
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
    metrics: Mapping[str, MetricScore] = field(hash=False)
    """The score of every metric, by name."""

    def to_json(self) -> dict[str, Any]:
        """Gives the scores as one dictionary, with four keys for each metric."""
        row = {key: getattr(self, key) for key in ScoreFields.__annotations__}
        for name, score in self.metrics.items():
            row |= score.to_json(name)
        return row


def corpus_bleu(
    hypotheses: Sequence[str],
    references: Sequence[str],
    settings: ScoringSettings,
    *,
    kytea: KyTea | None = None,
) -> float:
    """Gives sacreBLEU's BLEU for a list of translations, without an interval. With `kytea`, Japanese is
    segmented first.
    """
    return _one_score("bleu", hypotheses, _setup(references, settings, kytea))


def corpus_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    """Gives sacreBLEU's chrF for a list of translations, without an interval."""
    return _one_score("chrf", hypotheses, MetricSetup(references, ScoringSettings()))


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> list[float]:
    """Gives the chrF of each translation against its own reference."""
    check_lengths({"the system": hypotheses}, references)
    with_references(setup := MetricSetup(references, ScoringSettings()))  # refuses an empty reference
    metric = Chrf(replace(setup, references=composed(each or "" for each in references)))
    return list(map(metric.segment_score, metric.statistics(composed(hypotheses))))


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
    `kytea`, translations and references are segmented before BLEU. Without it, the default tokeniser
    follows the script of the references.
    """
    further = further_metrics(metrics)
    setup = replace(_setup(references, settings, kytea), extra_references=extra_references, sources=sources)
    scores = {}
    for system, own in Evaluation(hypotheses, setup, [*STANDARD_METRICS, *further]).scores(baseline).items():
        standard: dict[str, Any] = {}
        for name in STANDARD_METRICS:
            standard.update(zip(MetricScore.keys(name), own.metrics[name], strict=True))
        scores[system] = Score(**standard, segments=own.segments, metrics=own.metrics)
    return scores


def resampled_bleu(
    hypotheses: Iterable[Sequence[str]],
    references: Sequence[str],
    settings: ScoringSettings,
    *,
    kytea: KyTea | None = None,
) -> list[Resampled]:
    """Scores several translations of one test set, all under the same resamples."""
    setup, places = with_references(_setup(references, settings, kytea))
    metric = Bleu(setup)
    return resample(
        metric, checked_statistics(metric, [_at(places, each, references) for each in hypotheses])
    )


def _setup(references: Sequence[str], settings: ScoringSettings, kytea: KyTea | None) -> MetricSetup:
    require_text(references, "the reference", may_have_gaps=True)
    return MetricSetup(references, settings if kytea else settings.for_text(references), kytea=kytea)


def _one_score(name: str, hypotheses: Sequence[str], given: MetricSetup) -> float:
    check_lengths({"the system": hypotheses}, given.references)
    setup, places = with_references(given)
    metric = METRICS[name](setup)
    return corpus_score(metric, metric.statistics(composed(hypotheses[place] for place in places)))


def _at(places: Sequence[int], hypotheses: Sequence[str], references: Sequence[str]) -> list[str]:
    check_lengths({"the system": hypotheses}, references)
    return [hypotheses[place] for place in places]
