"""Minimum Bayes risk: of a pool of translations, the one that a metric finds closest to all the others."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from jhu_robust.corpus.lines import in_chunks
from jhu_robust.metrics import MetricSetup
from jhu_robust.metrics.registry import METRICS
from jhu_robust.metrics.scoring import checked_statistics
from jhu_robust.system.translator import Translation

_POOLS_AT_ONCE = 50


def minimum_bayes_risk(pool: Sequence[str]) -> list[Translation]:
    """The risk of a translation is 1 - its mean chrF against the whole pool, in which repeats count."""
    from fastchrf import pairwise_chrf

    distinct = list(dict.fromkeys(pool))
    (utilities,) = pairwise_chrf([distinct], [list(pool)])
    risks = (1 - fmean(row) / 100 for row in utilities)
    return sorted(map(Translation, distinct, risks), key=lambda each: each.score)


def ranked_by_metric(
    name: str, setup: MetricSetup, pools: Iterable[tuple[str, Sequence[str]]]
) -> Iterator[list[Translation]]:
    """Ranks the pool of each source by the mean score against that pool, negated if higher is better.

    A metric that needs no reference ranks the translations by their own scores.
    """
    metric_type = METRICS[name]
    for part in in_chunks(pools, _POOLS_AT_ONCE):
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
                for text in pool
            }
            yield sorted(map(Translation._make, risks.items()), key=lambda each: each.score)
