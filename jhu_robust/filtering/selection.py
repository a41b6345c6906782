"""Choosing pairs by their stored scores. Memory does not grow with the corpus."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jhu_robust.errors import InputError
from jhu_robust.filtering.score_table import DUPLICATE, SCORED, Records, blocks, ranks
from jhu_robust.filtering.settings import SelectionSettings

Test = Callable[[Records], NDArray[np.bool_]]
"""Says which pairs of a block are meant."""

_DIGIT_BITS = 16


class Selection(NamedTuple):
    distinct: int
    passed: int
    """Before the sample was drawn."""
    cut: float
    """The threshold, or under `keep` the lowest score that passed."""
    chosen: Iterator[bool]
    """For each pair of the corpus."""


def select(scores: Path, settings: SelectionSettings) -> Selection:
    def is_distinct(block: Records) -> NDArray[np.bool_]:
        return np.asarray(block["verdict"] != DUPLICATE)

    def is_above(block: Records) -> NDArray[np.bool_]:
        return np.asarray((block["verdict"] == SCORED) & (block["score"] > settings.lowest))

    def best_first(block: Records) -> NDArray[np.uint64]:
        # The bits of a positive float sort as it does. Equal scores are put in random order.
        inverted = (~np.ascontiguousarray(block["score"]).view(np.uint32)).astype(np.uint64)
        return inverted << np.uint64(32) | ranks(block, 0) >> np.uint64(32)

    distinct = _count(scores, is_distinct)
    passes: Test = is_above
    if settings.keep:
        passes = _first(scores, is_above, best_first, round(settings.keep * distinct))
    passed = _count(scores, passes)
    if not passed:
        raise InputError(_why_empty(scores, settings, distinct))
    cut = min(block["score"][passes(block)].min(initial=1.0) for _, block in blocks(scores))
    size = min(passed, settings.sample or passed)
    is_chosen = _first(
        scores, is_distinct if settings.control else passes, lambda b: ranks(b, settings.seed), size
    )
    chosen = (each for _, block in blocks(scores) for each in is_chosen(block).tolist())
    return Selection(distinct, passed, float(f"{cut:.4g}") if settings.keep else settings.lowest, chosen)


def _count(scores: Path, test: Test) -> int:
    return sum(int(test(block).sum()) for _, block in blocks(scores))


def _first(scores: Path, among: Test, key: Callable[[Records], NDArray[np.uint64]], count: int) -> Test:
    """The `count` pairs with the lowest keys. The last key is found digit by digit, with nothing sorted."""
    if count >= _count(scores, among):
        return among
    limit = 0
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        tally = np.zeros(1 << _DIGIT_BITS, np.int64)
        for _, block in blocks(scores):
            digits = (key(block)[among(block)] - np.uint64(limit)) >> np.uint64(shift)
            tally += np.bincount(digits[digits < len(tally)].astype(np.int64), minlength=len(tally))
        digit = int(np.searchsorted(tally.cumsum(), count, side="right"))
        limit, count = limit + (digit << shift), count - int(tally[:digit].sum())
    return lambda block: among(block) & (key(block) < limit)


def _why_empty(scores: Path, settings: SelectionSettings, distinct: int) -> str:
    best = max(float(block["score"].max()) for _, block in blocks(scores))
    if not best:
        return (
            f"No pair is left: all {distinct:,} are too long, or fail the checks for language, copies, "
            "encoding and numbers. Check the language pair and the order of the columns."
        )
    if settings.keep:
        return f"No pair is left: `keep` is {settings.keep:g} of only {distinct:,} distinct pairs. Raise it."
    return (
        f"No pair scores above the threshold of {settings.lowest:g}; the best has {best:.3g}. "
        "Lower `threshold`, or choose a fraction with `keep`, such as 0.5."
    )
