"""Scores systems on a test set, with intervals and paired tests."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jhu_robust.corpus.lines import require_text
from jhu_robust.errors import InputError
from jhu_robust.languages import Pair
from jhu_robust.metrics.bootstrap import confidence_interval, p_value, resampled_totals
from jhu_robust.metrics.groups import FEWEST_TO_TEST, Group
from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.registry import (
    METRICS,
    STANDARD_METRICS,
    further_metrics,
    metric_versions,
    require_usable,
)
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.notices import LOGGER
from jhu_robust.results.scores import SIGNIFICANT, MetricScore
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.terms.finding import with_terms

Statistics = Sequence[Sequence[float]]

_ONLY_SYSTEM = "the system"


@dataclass(frozen=True)
class Score:
    """One system's scores. Intervals are at 95%, and a p-value is None for the baseline or without one."""

    metrics: Mapping[str, MetricScore] = field(hash=False)
    """The score of every metric, by name."""
    segments: int
    among_best: Sequence[str] = field(compare=False)
    """The metrics by which it is the best system, or is not significantly worse than the best."""

    @property
    def bleu(self) -> float:
        return self.metrics["bleu"].value

    @property
    def bleu_ci(self) -> tuple[float, float]:
        return self.metrics["bleu"].interval

    @property
    def bleu_p(self) -> float | None:
        return self.metrics["bleu"].p

    @property
    def signature(self) -> str:
        return self.metrics["bleu"].signature

    @property
    def chrf(self) -> float:
        return self.metrics["chrf"].value

    @property
    def chrf_ci(self) -> tuple[float, float]:
        return self.metrics["chrf"].interval

    @property
    def chrf_p(self) -> float | None:
        return self.metrics["chrf"].p

    @property
    def chrf_signature(self) -> str:
        return self.metrics["chrf"].signature

    def to_json(self) -> dict[str, Any]:
        """Gives the scores as one dictionary, with four keys for each metric."""
        row: dict[str, Any] = {"segments": self.segments}
        for name, score in self.metrics.items():
            row |= score.to_json(name)
        return row


class Evaluation:
    """Scores several systems on one test set. Each metric reads the text once, and any part can be scored.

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
        self._settings = setup.settings
        texts = [[own[place] for place in self.places] for own in hypotheses.values()]
        self._metrics = {name: METRICS[name](setup) for name in self.metrics}
        self._statistics = {name: checked_statistics(metric, texts) for name, metric in self._metrics.items()}

    def scores(self, baseline: str | None = None, group: Group | None = None) -> dict[str, Score]:
        """Gives each system's scores on the whole test set or on one group, tested against `baseline`.

        A metric that covers none of these segments is left out.
        """
        if baseline is not None and baseline not in self.systems:
            raise InputError(
                f"The baseline '{baseline}' is not among the systems: {', '.join(self.systems)}."
            )
        if self.systems[1:] and not group and 1 / (self._settings.resamples + 1) >= SIGNIFICANT:
            LOGGER.warning(
                "With only %d resamples no difference can be significant, so every system counts as the "
                "best. The default is 1000.",
                self._settings.resamples,
            )
        segments = len(self._rows(group))
        scores: dict[str, dict[str, MetricScore]] = {system: {} for system in self.systems}
        among_best: dict[str, list[str]] = {system: [] for system in self.systems}
        for name, metric in self._metrics.items():
            if not (covered := self.covered(name, group)):
                continue
            is_too_small = covered < FEWEST_TO_TEST
            # Only a whole test set that is small has its p-values shown, with a warning.
            tested_against = None if is_too_small and (group or covered < segments) else baseline
            values, resamples = self.values(name, group), self.resamples(name, group)
            best = (max if metric.higher_is_better else min)(values, key=values.__getitem__)
            signature = self.signature(name)
            for system, value in values.items():
                own, p = resamples[system], None
                if tested_against is not None and tested_against != system:
                    p = p_value(own, resamples[tested_against], value - values[tested_against])
                scores[system][name] = MetricScore(value, confidence_interval(own), p, signature)
                if is_too_small or p_value(own, resamples[best], value - values[best]) >= SIGNIFICANT:
                    among_best[system].append(name)
        return {system: Score(scores[system], segments, among_best[system]) for system in self.systems}

    def to_json(self, baseline: str | None = None, groups: Iterable[Group] = ()) -> dict[str, dict[str, Any]]:
        """Gives the fields of `score --json` for each system. The scores of the groups are under `by`."""

        def fields(score: Score) -> dict[str, Any]:
            return {"segments": score.segments, "among_best": score.among_best, **score.to_json()}

        rows = {system: fields(score) for system, score in self.scores(baseline).items()}
        for group in filter(self._rows, groups):
            for system, score in self.scores(baseline, group).items():
                parts = rows[system].setdefault("by", {})
                name = f"{group.name} ({group.kind})" if group.name in parts else group.name
                parts[name] = {"kind": group.kind, **fields(score)}
        return rows

    def covered(self, metric: str, group: Group | None = None) -> int:
        """Counts the segments that a metric scores. `terms` covers only those that have a term."""
        return sum(map(self._metrics[metric].covers, self._rows(group)))

    def values(self, metric: str, group: Group | None = None) -> dict[str, float]:
        """Gives each system's score by one metric, without the cost of resampling."""
        score = self._metrics[metric].score
        return {
            system: float(score([sum(column) for column in zip(*table, strict=True)], len(table)))
            for system, table in zip(self.systems, self._tables(metric, group), strict=True)
        }

    def resamples(self, metric: str, group: Group | None = None) -> dict[str, list[float]]:
        """Gives each system's score by one metric in every bootstrap resample. All have the same ones."""
        score, tables = self._metrics[metric].score, self._tables(metric, group)
        totals = resampled_totals(tables, self._settings.resamples, self._settings.seed)
        return {
            system: [float(score(row, len(tables[0]))) for row in rows]
            for system, rows in zip(self.systems, totals, strict=True)
        }

    def signature(self, metric: str) -> str:
        return self._metrics[metric].signature or "|".join(map(":".join, metric_versions([metric]).items()))

    def segment_scores(self, metric: str, system: str) -> list[float]:
        """Gives one system's score for each segment that is scored. `places` has their positions.

        The score is NaN for a segment that the metric does not cover.
        """
        table, own = self._statistics[metric][self.systems.index(system)], self._metrics[metric]
        return [own.segment_score(row) if own.covers(n) else math.nan for n, row in enumerate(table)]

    def _tables(self, metric: str, group: Group | None) -> list[Statistics]:
        rows = list(filter(self._metrics[metric].covers, self._rows(group)))
        return [[table[row] for row in rows] for table in self._statistics[metric]]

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
    setup = setup_for(references, settings, kytea)
    return Evaluation({_ONLY_SYSTEM: hypotheses}, setup, ["bleu"]).values("bleu")[_ONLY_SYSTEM]


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> list[float]:
    """Gives the chrF of each translation against its own reference, and 0 where that is missing."""
    evaluation = Evaluation({_ONLY_SYSTEM: hypotheses}, MetricSetup(references, ScoringSettings()), ["chrf"])
    by_place = dict(zip(evaluation.places, evaluation.segment_scores("chrf", _ONLY_SYSTEM), strict=True))
    return [by_place.get(place, 0.0) for place in range(len(references))]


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
    pair: Pair | str | None = None,
    terms: Iterable[tuple[str, str]] = (),
) -> dict[str, Score]:
    """Scores each named system by BLEU, chrF and any further `metrics`, some of which need the `sources`.

    A reference that is None or blank is missing, and a segment that has no reference is not scored. With
    `kytea`, translations and references are segmented before BLEU. Without it, the default tokeniser
    follows the script of the references. The metric `terms` needs the `pair`, and `terms` as pairs of a
    source and a target term.
    """
    languages = Pair.parse(str(pair)) if pair else None
    if terms and sources and languages:
        require_text(sources, "the source")
        sources = with_terms(sources, terms, languages.source)
    setup = replace(
        setup_for(references, settings, kytea),
        extra_references=extra_references,
        sources=sources,
        pair=languages,
    )
    return Evaluation(hypotheses, setup, [*STANDARD_METRICS, *further_metrics(metrics)]).scores(baseline)


def setup_for(references: Sequence[str], settings: ScoringSettings, kytea: KyTea | None) -> MetricSetup:
    """Without `kytea`, the default tokeniser follows the script of the references."""
    require_text(references, "the reference", may_have_gaps=True)
    return MetricSetup(references, settings if kytea else settings.for_text(references), kytea=kytea)
