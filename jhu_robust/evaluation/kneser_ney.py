"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM has it (Heafield et al. 2013)."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

Sentences = Iterable[Sequence[str]]

_Integers = NDArray[np.int64]
_BEGIN, _END = 0, 1
# For a text so small or so regular that some count of counts is zero. KenLM's --discount_fallback.
_FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def perplexities(train: Sentences, tests: Sequence[Sentences], order: int) -> list[float]:
    """Per word, counting the end of each sentence and unseen words. The whole text is held as numbers."""
    words, ends = _as_numbers([train, *tests])
    trained = ends[0]
    is_predicted = words != _BEGIN
    # The n-gram that ends at each position, numbered from 1. 0 where it would start before its sentence.
    grams = words + 1
    contexts = np.ones_like(grams)
    seen = np.count_nonzero(np.bincount(words[:trained])[_END:])
    probabilities = np.full(len(words) - trained, 1 / (seen + 1))
    for length in range(1, order + 1):
        longer = _extended(grams, words) if length < order else np.zeros_like(grams)
        counts = _adjusted_counts(
            np.where(is_predicted, grams, 0)[:trained], longer[:trained], int(grams.max())
        )
        discounts = _discounts(counts)[np.minimum(counts, 3)]
        context_of = np.zeros(len(counts), np.int64)
        context_of[grams] = contexts
        size = int(contexts.max()) + 1
        totals, freed = (
            np.bincount(context_of, each, size)[contexts[trained:]] for each in (counts, discounts)
        )
        interpolated = (counts - discounts)[grams[trained:]] + freed * probabilities
        np.divide(interpolated, totals, out=probabilities, where=(totals > 0) & (grams[trained:] > 0))
        grams, contexts = longer, np.roll(grams, 1)
    parts = (
        np.split(each, np.array(ends[1:-1], int) - trained)
        for each in (probabilities, is_predicted[trained:])
    )
    return [math.exp(-np.log(part[predicted]).mean()) for part, predicted in zip(*parts, strict=True)]


def _as_numbers(texts: Sequence[Sentences]) -> tuple[_Integers, list[int]]:
    numbers: defaultdict[str, int] = defaultdict(count(_END + 1).__next__)
    stream, ends = array("q"), []
    for text in texts:
        for sentence in text:
            stream.extend([_BEGIN, *map(numbers.__getitem__, sentence), _END])
        ends.append(len(stream))
    return np.frombuffer(stream, np.int64), ends


def _extended(grams: _Integers, words: _Integers) -> _Integers:
    before = np.roll(grams, 1)
    fits = (before > 0) & (words != _BEGIN)
    longer = np.zeros_like(grams)
    longer[fits] = np.unique(before[fits] * (words.max() + 1) + words[fits], return_inverse=True)[1] + 1
    return longer


def _adjusted_counts(grams: _Integers, longer: _Integers, highest: int) -> _Integers:
    """How many different words precede each n-gram. One that nothing can precede keeps its plain count."""
    suffixes = np.zeros(longer.max() + 1, np.int64)
    suffixes[longer] = grams
    counts = np.bincount(suffixes[1:], minlength=highest + 1) + np.bincount(
        grams[longer == 0], minlength=highest + 1
    )
    counts[0] = 0
    return counts


def _discounts(counts: _Integers) -> NDArray[np.float64]:
    """For counts of 0, 1, 2, and 3 or more."""
    times = np.bincount(np.minimum(counts, 5), minlength=5)
    if times[1:4].all():
        y = times[1] / (times[1] + 2 * times[2])
        discounts = [k - (k + 1) * y * times[k + 1] / times[k] for k in (1, 2, 3)]
        if all(0 < discount <= k for k, discount in enumerate(discounts, 1)):
            return np.array([0.0, *discounts])
    return np.array([0.0, *_FALLBACK_DISCOUNTS])
