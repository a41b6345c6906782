"""Finds the words that two versions of a text share, in time that grows with their length and no faster."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from math import ceil

Place = tuple[int, int]
"""A place in each of the two versions."""

# difflib's time grows with the square of the length, so a longer text is compared in stretches.
_LONGEST_STRETCH = 1000
_SHORTEST_STRETCH = 200
_WORDS_IN_A_LANDMARK = 3


def shared_words(one: Sequence[str], other: Sequence[str]) -> Iterator[Place]:
    """Gives the places of the shared words, in the order of both versions."""
    for (a, b), (end_a, end_b) in pairwise(_ends_of_stretches(one, other)):
        matcher = SequenceMatcher(None, one[a:end_a], other[b:end_b], autojunk=False)
        for block in matcher.get_matching_blocks():
            yield from ((a + block.a + n, b + block.b + n) for n in range(block.size))


def _ends_of_stretches(one: Sequence[str], other: Sequence[str]) -> Iterator[Place]:
    """A stretch ends at a landmark. Where there is none for long, both versions are cut in proportion."""
    ends = [(0, 0)]
    for place in _landmarks(one, other) if max(len(one), len(other)) > _LONGEST_STRETCH else ():
        if place[0] - ends[-1][0] >= _SHORTEST_STRETCH:
            ends.append(place)
    yield 0, 0
    for (a, b), (end_a, end_b) in pairwise([*ends, (len(one), len(other))]):
        parts = ceil(max(end_a - a, end_b - b) / _LONGEST_STRETCH)
        yield from ((a + (end_a - a) * n // parts, b + (end_b - b) * n // parts) for n in range(1, parts + 1))


def _landmarks(one: Sequence[str], other: Sequence[str]) -> list[Place]:
    """The longest series of phrases that each version has just once, and that both have in the same order."""
    ours, theirs = _single_phrases(one), _single_phrases(other)
    return _longest_series((a, theirs[phrase]) for phrase, a in ours.items() if phrase in theirs)


def copied_words(source: Sequence[str], translation: Sequence[str]) -> list[Place]:
    """Gives the places of the names, numbers and marks that a translation has as often, and in order."""
    places: dict[str, list[int]] = {}
    for place in reversed(range(len(translation))):
        places.setdefault(translation[place], []).append(place)
    copied = {word for word, count in Counter(source).items() if count == len(places.get(word, ()))}
    return _longest_series((a, places[word].pop()) for a, word in enumerate(source) if word in copied)


def _longest_series(places: Iterable[Place]) -> list[Place]:
    """Of places in the order of one version, gives the most that are in the order of the other too."""
    # Patience sorting: `tails[n]` ends the series of n + 1 places that ends earliest in the other version.
    tails: list[Place] = []
    previous: dict[Place, Place | None] = {}
    for place in places:
        length = bisect_left(tails, place[1], key=lambda tail: tail[1])
        previous[place] = tails[length - 1] if length else None
        tails[length : length + 1] = [place]
    series = tails[-1:]
    while series and (earlier := previous[series[-1]]):
        series.append(earlier)
    return series[::-1]


def _single_phrases(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    phrases = [tuple(words[start : start + _WORDS_IN_A_LANDMARK]) for start in range(len(words))]
    counts = Counter(phrases)
    return {phrase: start for start, phrase in enumerate(phrases) if counts[phrase] == 1}
