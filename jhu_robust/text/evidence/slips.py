"""Which common words are a slip or two from a typed one, and how likely each slip of the fingers is."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product, zip_longest
from typing import Any, NamedTuple

import regex

from jhu_robust.text.evidence.words import without_accents

LONGEST_CORRECTED = 30
STRETCH = regex.compile(r"(\p{L})\1{2,}")
# The lists leave out the vowel signs of Arabic and Hebrew, and `İ` in lower case is two characters.
IS_A_WORD = regex.compile(r"[[\p{L}\p{M}']--[\u0307\u0591-\u05c7\u064b-\u065f]]+", regex.V1)

_KINDS_OF_SLIP, _WRONG_KEYS = 4, 26
_BITS_FOR_LETTERS = 32
_MOST_STRETCHES = 4
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, place + row / 2) for row, keys in enumerate(_KEY_ROWS) for place, key in enumerate(keys)}
_VOWELS = frozenset("aeiouy")
# How often people make each slip at a letter, relative to their overall rate.
_DOUBLE_MISSED, _DOUBLED, _SWAPPED, _MISSED = 3.0, 0.5, 0.4, 0.3
_WRONG_ACCENT, _WRONG_VOWEL, _NEXT_KEY, _ANY_KEY = 1.0, 0.05, 0.03, 0.002
_AT_THE_FIRST_LETTER, _IN_A_SHORT_WORD = 0.1, 0.2
_ROOM_FOR_TWO_SLIPS = 8


class Slip(NamedTuple):
    """The chance of a slip, to be multiplied by the writer's rate of slips."""

    at_random: float
    """If every slip is as likely as any other, as in the synthetic noise of a benchmark."""
    by_hand: float
    """As people slip, who mostly miss a letter, swap two, or hit the next key."""


class CommonWords:
    """The words that may be put in another's place, which are those with at least the frequency `least`."""

    def __init__(self, frequencies: Mapping[str, float], least: float) -> None:
        self.shares = {
            word: share
            for word, share in frequencies.items()
            if share >= least and ((word.isascii() and word.isalpha()) or IS_A_WORD.fullmatch(word))
        }

    def near(self, key: str, slips: int, least: float) -> list[str]:
        """Gives the other words within so many slips of `key`, down to the frequency `least`."""
        import numpy as np  # these are slow to import
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        words, shares, outlines = self._by_frequency
        count = bisect_right(shares, -least)
        alike = np.bitwise_count(outlines[:count] ^ np.uint64(_outline(key))) <= 3 * slips
        candidates = words[:count][alike].tolist()
        near = process.extract(key, candidates, scorer=OSA.distance, score_cutoff=slips, limit=None)
        return [word for word, distance, _ in near if distance]

    @cached_property
    def marked(self) -> dict[str, str]:
        """From a word without its accents and its apostrophe to the commonest word with them."""
        with_marks = (word for word in self.shares if "'" in word or not word.isascii())
        rarest_first = sorted(with_marks, key=self.shares.__getitem__)
        return {without_accents(word).replace("'", ""): word for word in rarest_first}

    @cached_property
    def _by_frequency(self) -> tuple[Any, list[float], Any]:
        """The words from the commonest down, with their negated frequencies and their outlines."""
        import numpy as np

        words = sorted(self.shares, key=self.shares.__getitem__, reverse=True)
        letters = (
            np.array(words, f"U{LONGEST_CORRECTED + 2}").view(np.uint32).reshape(-1, LONGEST_CORRECTED + 2)
        )
        bits = (letters != 0).astype(np.uint32) << letters % _BITS_FOR_LETTERS
        lengths = np.minimum(np.count_nonzero(letters, axis=1), _BITS_FOR_LETTERS).astype(np.uint64)
        outlines = np.bitwise_or.reduce(bits, axis=1) | ((1 << lengths) - 1) << _BITS_FOR_LETTERS
        return np.array(words, object), [-self.shares[word] for word in words], outlines


def one_slip(meant: str, typed: str) -> Slip:
    """Adds up the ways in which one slip turns `meant` into `typed`."""
    at = next(n for n, (one, other) in enumerate(zip_longest(meant, typed)) if one != other)
    place = (1.0 if at else _AT_THE_FIRST_LETTER) * (_IN_A_SHORT_WORD if len(typed) < 3 else 1.0)
    if len(meant) == len(typed):
        if meant[at + 1 :] != typed[at + 1 :]:
            return Slip(_chance(1, 0), _SWAPPED * place * ("'" not in typed[at : at + 2]))
        if "'" in (meant[at], typed[at]):
            return Slip(_chance(1, 1) * (typed[at] != "'"), 0.0)
        return Slip(_chance(1, 1), _wrong_key(meant[at], typed[at]) * place)
    longer = max(meant, typed, key=len)
    # In a run of one letter, any of them may be the one that is missing or too many.
    run = at + 1 - len(longer[:at].rstrip(longer[at]))
    if longer[at] == "'":
        return Slip(_chance(1, 0) * (longer is meant), 0.0)
    if longer is meant:
        return Slip(run * _chance(1, 0), _DOUBLE_MISSED if run > 1 else _MISSED * place)
    beside = max(_wrong_key(other, typed[at]) for other in typed[max(at - 1, 0) : at + 2])
    return Slip(_chance(1, 1) * run, _DOUBLED if run > 1 else min(beside, _NEXT_KEY) * place)


def two_slips(meant: str, typed: str) -> Slip:
    chance = _chance(2, (Counter(typed) - Counter(meant)).total())
    return Slip(chance, chance * (meant[0] == typed[0] and len(meant) >= _ROOM_FOR_TWO_SLIPS))


def unstretched(key: str) -> Iterator[str]:
    """`soooo` may be `so` or `soo`. A word of one letter, such as `www`, is not stretched."""
    first, *rest = STRETCH.split(key)
    if 0 < len(rest) <= 2 * _MOST_STRETCHES and len(set(key)) > 1:
        choices = (
            [letter + after, 2 * letter + after] for letter, after in zip(rest[::2], rest[1::2], strict=True)
        )
        yield from (first + "".join(parts) for parts in product(*choices))


def _wrong_key(meant: str, typed: str) -> float:
    if meant == typed:
        return 0.0
    if without_accents(meant) == without_accents(typed):
        return _WRONG_ACCENT if meant != without_accents(meant) else _WRONG_VOWEL
    if meant in _VOWELS and typed in _VOWELS:
        return _WRONG_VOWEL
    are_neighbours = meant in _KEYS and typed in _KEYS and math.dist(_KEYS[meant], _KEYS[typed]) < 1.2
    return _NEXT_KEY if are_neighbours else _ANY_KEY


def _chance(slips: int, wrong_keys: int) -> float:
    return math.pow(_KINDS_OF_SLIP, -slips) * math.pow(_WRONG_KEYS, -wrong_keys)


def _outline(word: str) -> int:
    """Gives a word's letters and its length as bits, of which one slip changes at most three."""
    letters = sum({1 << ord(letter) % _BITS_FOR_LETTERS for letter in word})
    return letters | ((1 << min(len(word), _BITS_FOR_LETTERS)) - 1) << _BITS_FOR_LETTERS
