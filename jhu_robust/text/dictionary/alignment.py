"""Finds which words of a corpus translate each other.

It is IBM model 1 in both directions, trained to agree (Liang et al. 2006), which gives few links but sure
ones. A slight preference for the same place in both sentences decides among words that were seen only once.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 5
_OF_NO_WORD = 1e-3
"""The odds that a word translates nothing."""
_SMOOTHING = 0.5
"""Without it, a rare word would explain every word of its sentence."""
_PULL_OF_THE_PLACE = 2.0
_SURE = 0.4

_Array = NDArray[Any]


def links(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> Iterator[tuple[int, int, int]]:
    """Gives the number of a pair, and the places of a source word and a target word that belong together."""
    if not any(source and target for source, target in pairs):
        return
    (sources, heights), (targets, widths) = (_numbered([pair[side] for pair in pairs]) for side in (0, 1))
    # A cell is one source word beside one target word of the same pair.
    pair = np.repeat(np.arange(len(pairs), dtype=np.int32), heights * widths)
    row, column = np.divmod(
        np.arange(len(pair), dtype=np.int32) - _starts(heights * widths)[pair], widths[pair]
    )
    distance = np.abs((row + 0.5) / heights[pair] - (column + 0.5) / widths[pair]).astype(np.float32)
    pull = np.exp(-_PULL_OF_THE_PLACE * distance)
    source, target = _starts(heights)[pair] + row, _starts(widths)[pair] + column
    size = int(targets.max()) + 1
    kinds, kind = np.unique(sources[source].astype(np.int64) * size + targets[target], return_inverse=True)

    counts: _Array = np.bincount(kind)
    for _ in range(_ROUNDS):
        forward = _shares(pull * _given(kinds // size, counts)[kind], target)
        agreed = forward * _shares(pull * _given(kinds % size, counts)[kind], source)
        counts = np.bincount(kind, agreed)
    sure = agreed > _SURE
    yield from zip(pair[sure].tolist(), row[sure].tolist(), column[sure].tolist(), strict=True)


def _numbered(sentences: Sequence[Sequence[str]]) -> tuple[_Array, _Array]:
    """Gives the number of each word of the text, and the length of each sentence."""
    numbers: dict[str, int] = {}
    words = [numbers.setdefault(word, len(numbers)) for sentence in sentences for word in sentence]
    return np.array(words, np.int32), np.array(list(map(len, sentences)), np.int32)


def _starts(lengths: _Array) -> _Array:
    return np.asarray(np.cumsum(lengths) - lengths, np.int32)


def _given(word: _Array, counts: _Array) -> _Array:
    """Gives the probability of each pair of words, given one of the two."""
    return np.asarray(counts / (np.bincount(word, counts)[word] + _SMOOTHING), np.float32)


def _shares(odds: _Array, word: _Array) -> _Array:
    """Shares each word of the text out among its cells."""
    return np.asarray(odds / (np.bincount(word, odds) + _OF_NO_WORD).astype(np.float32)[word])
