"""Minimum Bayes risk: of a pool of translations, the one that a metric finds closest to all the others."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median_high

from jhu_robust.metrics import MetricSetup
from jhu_robust.metrics.registry import METRICS
from jhu_robust.metrics.scoring import checked_statistics
from jhu_robust.system.translator import Translation

VERSION = "2"
"""Raise it when the same pool may lead to another choice."""

_COMPARISONS_AT_ONCE = 20_000
_LONGEST_REFERENCE = 2
"""In multiples of the pool's median length. A runaway would fill the mean counts, and so choose itself."""

Pool = tuple[str, Sequence[str]]
"""A source and its translations."""


def minimum_bayes_risk(pool: Sequence[str]) -> list[Translation]:
    """The risk of a translation is 1 - its chrF against the pool's mean n-gram counts. Repeats count.

    This takes time linear in the size of the pool (Vamvas and Sennrich 2024).
    """
    from fastchrf import aggregate_chrf

    distinct = list(dict.fromkeys(pool))
    if len(distinct) == 1:
        return [Translation(distinct[0], 0.0)]
    longest = _LONGEST_REFERENCE * median_high(map(len, filter(None, pool)))
    (utilities,) = aggregate_chrf([distinct], [[text for text in pool if len(text) <= longest]])
    risks = (1 - utility / 100 for utility in utilities)
    return sorted(map(Translation, distinct, risks), key=lambda each: each.score)


def ranked_by_metric(name: str, setup: MetricSetup, pools: Iterable[Pool]) -> Iterator[list[Translation]]:
    """Ranks the pool of each source by the mean score against that pool, negated if higher is better.

    A metric that needs no reference ranks the translations by their own scores.
    """
    metric_type = METRICS[name]
    for part in _in_parts(pools, metric_type.needs_references):
        votes = [
            Counter(filter(str.strip, pool) if metric_type.needs_references else [""]) for _, pool in part
        ]
        asked = [
            (source, text, reference)
            for (source, pool), references in zip(part, votes, strict=True)
            for text in dict.fromkeys(pool)
            for reference in references
        ]
        scores = {}
        if asked:
            sources, texts, references = zip(*asked, strict=True)
            metric = metric_type(replace(setup, references=references, sources=sources))
            (statistics,) = checked_statistics(metric, [texts])
            scores = dict(zip(asked, map(metric.segment_score, statistics), strict=True))
        sign = -1 if metric_type.higher_is_better else 1
        for (source, pool), weights in zip(part, votes, strict=True):
            risks = {
                text: sum(
                    sign * scores[source, text, each] * n / weights.total() for each, n in weights.items()
                )
                for text in dict.fromkeys(pool)
            }
            yield sorted(map(Translation._make, risks.items()), key=lambda each: each.score)


def _in_parts(pools: Iterable[Pool], in_pairs: bool) -> Iterator[list[Pool]]:
    """A metric keeps statistics for each comparison, so the larger the pools, the fewer it gets at once."""
    part, comparisons = [], 0
    for source, pool in pools:
        part.append((source, pool))
        comparisons += len(set(pool)) ** (2 if in_pairs else 1)
        if comparisons >= _COMPARISONS_AT_ONCE:
            yield part
            part, comparisons = [], 0
    if part:
        yield part
