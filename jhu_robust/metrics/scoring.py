"""Scoring systems against references. sacreBLEU and numpy load only when a score is asked for."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from jhu_robust.corpus.lines import require_text
from jhu_robust.errors import InputError
from jhu_robust.metrics.groups import FEWEST_TO_TEST, Group
from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.registry import (
    METRICS,
    STANDARD_METRICS,
    further_metrics,
    metric_versions,
    require_usable,
)
from jhu_robust.metrics.sacrebleu_metrics import Bleu, Chrf
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.notices import LOGGER
from jhu_robust.results.scores import SIGNIFICANT, MetricScore, ScoreFields
from jhu_robust.text.kytea import KyTea

Statistics = Sequence[Sequence[float]]


class Resampled(NamedTuple):
    score: float
    resamples: list[float]

    def p_against(self, other: "Resampled") -> float:
        from jhu_robust.metrics import bootstrap

        return bootstrap.p_value(self.resamples, other.resamples, self.score - other.score)

    @property
    def interval(self) -> tuple[float, float]:
        from jhu_robust.metrics import bootstrap

        return bootstrap.confidence_interval(self.resamples)


class SystemScores(NamedTuple):
    """One system's scores on a test set, or on a part of it."""

    metrics: dict[str, MetricScore]
    segments: int
    among_best: list[str]
    """The metrics by which it is the best system, or is not significantly worse than the best."""

    def to_json(self) -> dict[str, Any]:
        """Gives the fields that `score --json` prints for a system."""
        row: dict[str, Any] = {"segments": self.segments, "among_best": self.among_best}
        for name, score in self.metrics.items():
            row |= score.to_json(name)
        return row


class Evaluation:
    """Scores the systems' translations by each of the named metrics.

    A reference that is None or blank is missing, and a segment that has none is not scored. If no metric
    needs references, `setup.references` may be empty.
    """

    def __init__(
        self, hypotheses: Mapping[str, Sequence[str]], setup: MetricSetup, metrics: Iterable[str]
    ) -> None:
        self.systems, self.metrics = list(hypotheses), list(dict.fromkeys(metrics))
        if not hypotheses:
            raise InputError("There is no system to score.")
        require_usable(self.metrics)
        for name in self.metrics:
            if METRICS[name].needs_sources and setup.sources is None:
                raise InputError(f"The metric '{name}' needs the source text.")
        if len(setup.references) or any(METRICS[name].needs_references for name in self.metrics):
            check_lengths(hypotheses, setup.references)
            setup, self.places = with_references(setup)
        else:
            check_lengths(hypotheses, setup.sources or (), "source")
            self.places = [place for place, text in enumerate(setup.sources or ()) if text.strip()]
            setup = replace(setup, sources=[text for text in setup.sources or () if text.strip()])
            if not self.places:
                raise InputError("The source is empty, so there is nothing to score.")
        if self.systems[1:] and 1 / (setup.settings.resamples + 1) >= SIGNIFICANT:
            LOGGER.warning(
                "With only %d resamples no difference can be significant, so every system counts as "
                "the best. "
                "The default is 1000.",
                setup.settings.resamples,
            )
        texts = [[own[place] for place in self.places] for own in hypotheses.values()]
        self._metrics = {name: METRICS[name](setup) for name in self.metrics}
        self._statistics = {name: checked_statistics(metric, texts) for name, metric in self._metrics.items()}

    def scores(self, baseline: str | None = None, group: Group | None = None) -> dict[str, SystemScores]:
        """Gives each system's scores on the whole test set or on one group, tested against `baseline`."""
        if baseline is not None and baseline not in self.systems:
            raise InputError(
                f"The baseline '{baseline}' is not among the systems: {', '.join(self.systems)}."
            )
        rows = self._rows(group)
        scores = {system: SystemScores({}, len(rows), []) for system in self.systems}
        is_enough = len(rows) >= FEWEST_TO_TEST
        for name, metric in self._metrics.items():
            found = self.resampled(name, group)
            best = (max if metric.higher_is_better else min)(found.values(), key=lambda each: each.score)
            signature = metric.signature or "|".join(map(":".join, metric_versions([name]).items()))
            for system, own in found.items():
                is_tested = baseline is not None and system != baseline and (is_enough or not group)
                p = own.p_against(found[baseline or ""]) if is_tested else None
                scores[system].metrics[name] = MetricScore(own.score, own.interval, p, signature)
                if not is_enough or own.p_against(best) >= SIGNIFICANT:
                    scores[system].among_best.append(name)
        return scores

    def to_json(self, baseline: str | None = None, groups: Iterable[Group] = ()) -> dict[str, dict[str, Any]]:
        """Gives the fields of `score --json` for each system. The scores of the groups are under `by`."""
        rows = {system: scores.to_json() for system, scores in self.scores(baseline).items()}
        for group in filter(self._rows, groups):
            for system, scores in self.scores(baseline, group).items():
                parts = rows[system].setdefault("by", {})
                name = f"{group.name} ({group.kind})" if group.name in parts else group.name
                parts[name] = {"kind": group.kind, **scores.to_json()}
        return rows

    def resampled(self, metric: str, group: Group | None = None) -> dict[str, Resampled]:
        """Gives each system's score by one metric, and its score in each bootstrap resample."""
        rows = self._rows(group)
        tables = [[table[row] for row in rows] for table in self._statistics[metric]]
        return dict(zip(self.systems, resample(self._metrics[metric], tables), strict=True))

    def segment_scores(self, metric: str, system: str) -> list[float]:
        """Gives one system's score for each segment that is scored. `places` has their positions."""
        table = self._statistics[metric][self.systems.index(system)]
        return list(map(self._metrics[metric].segment_score, table))

    def _rows(self, group: Group | None) -> list[int]:
        wanted = set(group.segments if group else self.places)
        return [row for row, place in enumerate(self.places) if place in wanted]


def with_references(given: MetricSetup) -> tuple[MetricSetup, list[int]]:
    """The test set without the segments that have no reference, and the places of those that are left."""
    others = {f"reference {n}": extra for n, extra in enumerate(given.extra_references, 2)}
    check_lengths(others, given.references, may_have_gaps=True)
    check_lengths({} if given.sources is None else {"the source": given.sources}, given.references)
    rows = zip(given.references, *given.extra_references, strict=True)
    # They are sorted, because chrF takes the first of two references that score the same.
    by_segment = [sorted(composed(text for text in row if text and text.strip())) for row in rows]
    places, kept = [place for place, row in enumerate(by_segment) if row], list(filter(None, by_segment))
    if not kept:
        raise InputError("The reference is empty, so there is nothing to score against.")
    further = [[row[n] if n < len(row) else None for row in kept] for n in range(1, max(map(len, kept)))]
    sources = None if given.sources is None else [given.sources[place] for place in places]
    return replace(
        given, references=[row[0] for row in kept], extra_references=further, sources=sources
    ), places


def composed(texts: Iterable[str]) -> list[str]:
    """Puts texts into Unicode NFC, so that `é` and `e` with a combining accent score as the same letter."""
    return [unicodedata.normalize("NFC", text) for text in texts]


def check_lengths(
    texts: Mapping[str, Sequence[str | None]],
    model: Sequence[str],
    model_name: str = "reference",
    may_have_gaps: bool = False,
) -> None:
    """Raises InputError unless each of `texts` has a string for each segment of `model`."""
    require_text(model, f"the {model_name}", may_have_gaps=model_name == "reference")
    for name, segments in texts.items():
        require_text(segments, name, may_have_gaps)
        # sacreBLEU would stop at the shorter list without a word.
        if len(segments) != len(model):
            raise InputError(
                f"There are {len(segments)} segments for {name}, but {len(model)} in the {model_name}. "
                "Both need the same number."
            )


def checked_statistics(metric: Metric, systems: Sequence[Sequence[str]]) -> Sequence[Statistics]:
    statistics = metric.statistics_of_each(list(map(composed, systems)))
    for texts, table in zip(systems, statistics, strict=True):
        if len(table) != len(texts) or not all(math.isfinite(number) for row in table for number in row):
            raise InputError(
                f"The metric {type(metric).__name__} must give a row of finite numbers for each of the "
                f"{len(texts)} segments."
            )
    return statistics


def corpus_score(metric: Metric, statistics: Statistics) -> float:
    return float(metric.score([sum(column) for column in zip(*statistics, strict=True)], len(statistics)))


def resample(metric: Metric, statistics: Sequence[Statistics]) -> list[Resampled]:
    from jhu_robust.metrics import bootstrap

    settings = metric.setup.settings
    totals = bootstrap.resampled_totals(statistics, settings.resamples, settings.seed)
    return [
        Resampled(
            corpus_score(metric, table), [float(metric.score(row, len(table))) for row in rows.tolist()]
        )
        for table, rows in zip(statistics, totals, strict=True)
    ]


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
