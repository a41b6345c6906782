"""Corrects a word where a slip from a commoner word explains it better than its own frequency does.

A line with several evident slips probably has more, so its other words are judged more strictly.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product, zip_longest
from typing import Any, NamedTuple

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.spans import WORD
from jhu_robust.text.stages.characters import composed
from jhu_robust.text.stages.rare_words import Lexicon
from jhu_robust.text.stages.stage import Change, Piece, Stage
from jhu_robust.text.stages.words import (
    PROSE_WORD,
    frequencies,
    frequency,
    key_of,
    reworded,
    starts_a_sentence,
    without_accents,
)

# The chance of a slip at each letter, from careful writers and from careless ones.
_CAREFUL, _CARELESS = 0.0005, 0.05
_SHARE_OF_CARELESS_LINES = 0.05
_CARELESS_ODDS = -2.5
"""The logarithm of the odds from which a line counts as careless."""
_KINDS_OF_SLIP, _WRONG_KEYS = 4, 26
_COMMON = 3e-7
_DOUBTFUL, _DOUBT = 1e-6, 10
"""The lists count misspellings too, so the frequency of a word below the first is divided by the second."""
_A_WORD_OF_ITS_OWN = 2e-6
_UNLISTED = 2e-10
_NAME_FACTOR = 30
"""Within a sentence, a word with a capital is this much more likely to be right as it is."""
_KNOWN_NAME_FACTOR = 20
"""A word with a capital becomes one of a model's words only if that is this many times above rare."""
_ACCENT_FACTOR, _APOSTROPHE_FACTOR = 25, 10
"""A word gets its accents or its apostrophe if it is this much commoner with them."""
_SHORTEST_WITH_TWO_SLIPS, _LONGEST_CORRECTED = 5, 30
_LONGEST_ACRONYM = 3
_CACHED_WORDS = 100_000
_BITS_FOR_LETTERS = 32
_STRETCH = regex.compile(r"(\p{L})\1{2,}")
_MOST_STRETCHES = 4
# The lists leave out the vowel signs of Arabic and Hebrew, and `İ` in lower case is two characters.
_IS_A_WORD = regex.compile(r"[[\p{L}\p{M}']--[\u0307\u0591-\u05c7\u064b-\u065f]]+", regex.V1)
_ACCENT_AS_APOSTROPHE = regex.compile(r"(?<=\p{L})[´`‘](?=\p{L})")
_BEFORE_A_NAME = regex.compile(r" \p{Lu}\p{Ll}|-")


class _Reading(NamedTuple):
    """What a word may stand for. The weights are frequencies, times the chance of the slips."""

    as_it_is: float
    best: str
    best_weight: float
    all_weight: float
    slips: int
    is_listed: bool


class _Word(NamedTuple):
    text: str
    """With its accents and its apostrophe, and no longer stretched."""
    may_be_a_name: bool
    evidence: float = 0.0
    slip: _Reading | None = None
    """Its reading, if a careless enough writer may have meant another word."""

    def meant(self, odds: float) -> str:
        """`odds` is the logarithm of the odds that its line is careless."""
        assert self.slip
        # A rare word must not be its own proof that the line is careless.
        odds -= self.evidence if self.slip.is_listed or not self.text.islower() else 0
        if odds < _CARELESS_ODDS and self.may_be_a_name:
            return self.text
        rate = _CAREFUL if odds < _CARELESS_ODDS else _CARELESS * (1 + math.tanh(odds / 2)) / 2
        is_a_slip = self.slip.best_weight * rate**self.slip.slips > self.slip.as_it_is
        return _written_like(self.text, self.slip.best) if is_a_slip else self.text


class Spelling(Stage):
    """Corrects words by the language's word frequencies, or into the words of a model's `lexicon`."""

    name = "spelling"

    def __init__(self, pair: Pair, lexicon: Lexicon | None = None) -> None:
        super().__init__(pair)
        # The lexicon is made from the training text, so there is nothing to mend in that.
        self._lexicon, self.shapes_training = lexicon, lexicon is None

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        return reworded(pieces, self._speller.with_listed_words if self._lexicon else self._speller.corrected)

    @cached_property
    def _speller(self) -> "Speller":
        if self._lexicon:
            return Speller(self._lexicon.counts, self._lexicon.rare_below)
        return Speller(frequencies(self.language), _COMMON)


class Speller:
    def __init__(self, frequencies: Mapping[str, float], least: float) -> None:
        """Only a word with at least the frequency `least` is put in another's place."""
        self._frequencies, self._least = frequencies, least
        self._reading = lru_cache(_CACHED_WORDS)(self._read)
        self._word = lru_cache(_CACHED_WORDS)(self._judged)
        self._listed_word = lru_cache(_CACHED_WORDS)(self._nearest_listed)

    def with_listed_words(self, text: str) -> str:
        """For a model's own words, which are all right: any other becomes the commonest one a slip away."""
        return PROSE_WORD.sub(lambda whole: WORD.sub(lambda word: self._listed_word(word[0]), whole[0]), text)

    def corrected(self, text: str) -> str:
        """The text has each sentence on a line of its own."""
        if not self._frequencies:
            return text
        # Someone who writes some accents has left out the others on purpose.
        has_accents = without_accents(text) != text
        text = _ACCENT_AS_APOSTROPHE.sub("'", text)
        found = list(PROSE_WORD.finditer(text))
        words = [
            self._word(each[0], not each[0].islower() and _may_be_a_name(each), has_accents) for each in found
        ]
        odds = math.log(_SHARE_OF_CARELESS_LINES) + sum(word.evidence for word in words)
        parts, done = [], 0
        for match, word in zip(found, words, strict=True):
            if (meant := word.meant(odds) if word.slip else word.text) != match[0]:
                parts += [text[done : match.start()], meant]
                done = match.end()
        return "".join([*parts, text[done:]])

    def _judged(self, typed: str, may_be_a_name: bool, has_accents: bool) -> _Word:
        text = typed
        if not may_be_a_name:
            text = _written_like(typed, self._with_marks_and_unstretched(typed, has_accents))
        if not _may_be_corrected(text):
            return _Word(text, may_be_a_name)
        reading = self._reading(key_of(text))
        if may_be_a_name:
            reading = reading._replace(as_it_is=reading.as_it_is * _NAME_FACTOR)
        may_be_a_slip = reading.best_weight * _CARELESS**reading.slips > reading.as_it_is
        return _Word(
            text, may_be_a_name, _evidence_of_carelessness(reading), reading if may_be_a_slip else None
        )

    def _nearest_listed(self, word: str) -> str:
        key = composed(word.lower())
        if (
            key in self._frequencies
            or not key.isalpha()
            or not word[1:].islower()
            or len(key) > _LONGEST_CORRECTED
        ):
            return word
        plain = map(without_accents, [key, *_unstretched(key)])
        found = [form for each in plain for form in (each, self._marked.get(each)) if form in self._common]
        if not found:
            least = self._least * (1 if word.islower() else _KNOWN_NAME_FACTOR)
            found = [each for each in self._near(key, 1, least) if each.isalpha()]
        best = max(filter(None, found), key=self._common.__getitem__, default=word)
        return best if word.islower() else best.capitalize()

    def _with_marks_and_unstretched(self, word: str, has_accents: bool) -> str:
        if not _may_be_corrected(word):
            return word
        key = key_of(word)
        own, forms = frequency(key, self._frequencies), list(_unstretched(key))

        def is_meant(marked: str) -> bool:
            if "'" in marked:
                return self._common[marked] > _APOSTROPHE_FACTOR * own
            # Umlauts are written `ae` where they cannot be typed, so `Ware` is not `wäre`.
            is_left_out = not (has_accents or set(marked) & set("äöü"))
            return self._common[marked] > _ACCENT_FACTOR * own and (is_left_out or own < _COMMON)

        better = [form for form in forms if self._common.get(form, 0) > own]
        better += filter(is_meant, (self._marked[form] for form in [key, *forms] if form in self._marked))
        return max(better, key=self._common.__getitem__, default=word)

    def _read(self, key: str) -> _Reading:
        own = frequency(key, self._frequencies)
        head, apostrophe, tail = key.rpartition("'")
        is_doubtful = own < _DOUBTFUL and len(key) > _LONGEST_ACRONYM
        as_it_is = (own / _DOUBT if is_doubtful else own) or _UNLISTED * 0.5 ** max(0, len(key) - 5)
        # A slip from a rarer word explains next to nothing.
        near = self._near(key, 1, as_it_is)
        slips, weights = (
            1,
            {w: self._common[w] * chance for w in near if (chance := _chance_of_the_slip(w, key))},
        )
        has_two_words = min(frequency(part, self._frequencies) for part in (head, tail)) >= _A_WORD_OF_ITS_OWN
        if apostrophe and not own and (has_two_words or not weights):
            # The lists have the two words of `l'homme` apart.
            is_elided = len(head) <= len(tail)
            reading = self._reading(tail if is_elided else head)
            return reading._replace(best=f"{head}'{reading.best}" if is_elided else f"{reading.best}'{tail}")
        if not (own or weights or apostrophe) and len(key) >= _SHORTEST_WITH_TWO_SLIPS:
            wrong_keys = {word: (Counter(key) - Counter(word)).total() for word in self._near(key, 2, 0)}
            slips, weights = 2, {word: self._common[word] * _chance(2, n) for word, n in wrong_keys.items()}
        best = max(weights, key=weights.__getitem__, default=key)
        return _Reading(as_it_is, best, weights.get(best, 0.0), sum(weights.values()), slips, own > 0)

    def _near(self, key: str, slips: int, least: float) -> list[str]:
        """Gives the other common words within so many slips of `key`, down to the frequency `least`."""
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
    def _common(self) -> dict[str, float]:
        return {
            word: share
            for word, share in self._frequencies.items()
            if share >= self._least and ((word.isascii() and word.isalpha()) or _IS_A_WORD.fullmatch(word))
        }

    @cached_property
    def _by_frequency(self) -> tuple[Any, list[float], Any]:
        """The common words from the commonest down, with their negated frequencies and their outlines."""
        import numpy as np

        words = sorted(self._common, key=self._common.__getitem__, reverse=True)
        letters = (
            np.array(words, f"U{_LONGEST_CORRECTED + 2}").view(np.uint32).reshape(-1, _LONGEST_CORRECTED + 2)
        )
        bits = (letters != 0).astype(np.uint32) << letters % _BITS_FOR_LETTERS
        lengths = np.minimum(np.count_nonzero(letters, axis=1), _BITS_FOR_LETTERS).astype(np.uint64)
        outlines = np.bitwise_or.reduce(bits, axis=1) | ((1 << lengths) - 1) << _BITS_FOR_LETTERS
        return np.array(words, object), [-self._common[word] for word in words], outlines

    @cached_property
    def _marked(self) -> dict[str, str]:
        """From a word without its accents and its apostrophe to the commonest word with them."""
        with_marks = (word for word in self._common if "'" in word or not word.isascii())
        rarest_first = sorted(with_marks, key=self._common.__getitem__)
        return {without_accents(word).replace("'", ""): word for word in rarest_first}


def _evidence_of_carelessness(word: _Reading) -> float:
    """The logarithm of how much more likely a careless writer is to write it than a careful one."""
    careless, careful = (
        (word.as_it_is + word.all_weight * rate**word.slips) * (1 - rate) ** len(word.best)
        for rate in (_CARELESS, _CAREFUL)
    )
    return math.log(careless / careful)


def _outline(word: str) -> int:
    """Gives a word's letters and its length as bits, of which one slip changes at most three."""
    letters = sum({1 << ord(letter) % _BITS_FOR_LETTERS for letter in word})
    return letters | ((1 << min(len(word), _BITS_FOR_LETTERS)) - 1) << _BITS_FOR_LETTERS


def _chance_of_the_slip(meant: str, typed: str) -> float:
    """Adds up the ways in which one slip turns `meant` into `typed`. None of them involves an apostrophe."""
    at = next(n for n, (one, other) in enumerate(zip_longest(meant, typed)) if one != other)
    longer = max(meant, typed, key=len)
    if len(meant) == len(typed):
        is_swapped = meant[at + 1 :] != typed[at + 1 :]
        struck = meant[at : at + 1 + is_swapped] + typed[at]
        return 0 if "'" in struck else _chance(1, wrong_keys=not is_swapped)
    # In a run of one letter, any of them may be the one that is missing or too many.
    run = at + 1 - len(longer[:at].rstrip(longer[at]))
    if longer[at] == "'":
        return 0
    return run * _chance(1, 0) if longer is meant else _chance(1, 1) + (run - 1) * _chance(1, 0)


def _chance(slips: int, wrong_keys: int) -> float:
    return math.pow(_KINDS_OF_SLIP, -slips) * math.pow(_WRONG_KEYS, -wrong_keys)


def _unstretched(key: str) -> Iterator[str]:
    """`soooo` may be `so` or `soo`. A word of one letter, such as `www`, is not stretched."""
    first, *rest = _STRETCH.split(key)
    if 0 < len(rest) <= 2 * _MOST_STRETCHES and len(set(key)) > 1:
        choices = (
            [letter + after, 2 * letter + after] for letter, after in zip(rest[::2], rest[1::2], strict=True)
        )
        yield from (first + "".join(parts) for parts in product(*choices))


def _may_be_a_name(word: regex.Match[str]) -> bool:
    return not starts_a_sentence(word) or bool(_BEFORE_A_NAME.match(word.string, word.end()))


def _may_be_corrected(word: str) -> bool:
    """Words such as `iPhone`, `NATO` and `mp3` are meant as they are."""
    is_plain = word[1:] == word[1:].lower() and _IS_A_WORD.fullmatch(key_of(word))
    return bool(is_plain) and 1 < len(word) <= _LONGEST_CORRECTED


def _written_like(word: str, key: str) -> str:
    if key == word:
        return word
    key = regex.sub("σ$", "ς", key)
    key = key.replace("'", "’") if "’" in word else key
    return key[0].upper() + key[1:] if word[0].isupper() else key
