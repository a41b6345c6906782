"""Paired bootstrap resampling (Koehn, 2004), computed as sacreBLEU and Moses do.

numpy is imported late, because planning a run must not wait for it.
"""

from collections.abc import Iterator, Sequence

_DRAWS_AT_ONCE = 1_000_000


def resampled_totals(
    statistics: Sequence[Sequence[Sequence[float]]], resamples: int, seed: int
) -> Iterator[list[list[float]]]:
    """For each table of per-segment statistics, its column sums in every resample of the segments.

    All tables share the same resamples, which is what makes a comparison paired.
    """
    import numpy as np

    tables = [np.array(table, dtype=np.float64) for table in statistics]
    joined = np.hstack(tables)
    segments = len(joined)
    generator = np.random.default_rng(seed)
    block = max(1, _DRAWS_AT_ONCE // segments)
    totals = []
    for done in range(0, resamples, block):
        draws = generator.choice(segments, size=(min(block, resamples - done), segments))
        times_drawn = np.array([np.bincount(draw, minlength=segments) for draw in draws])
        totals.append(times_drawn @ joined)
    ends = np.cumsum([table.shape[1] for table in tables[:-1]], dtype=int)
    return (own.tolist() for own in np.hsplit(np.vstack(totals), ends))


def confidence_interval(scores: Sequence[float]) -> tuple[float, float]:
    """The central 95% of the resampled scores."""
    ordered, tail = sorted(scores), len(scores) // 40
    return ordered[tail], ordered[-tail - 1]


def p_value(scores: Sequence[float], baseline_scores: Sequence[float], observed_difference: float) -> float:
    """How often a difference this large, in either direction, arises when the true one is zero."""
    import numpy as np

    differences = np.abs(np.subtract(scores, baseline_scores))
    # sacreBLEU counts with >, which makes a system differ significantly from itself.
    as_extreme = np.count_nonzero(differences - differences.mean() >= abs(observed_difference))
    return (int(as_extreme) + 1) / (len(differences) + 1)
