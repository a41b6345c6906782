"""Writes target words beside their source words in training pairs, so that a model learns to follow terms."""

import random
from collections.abc import Iterable
from typing import NamedTuple

from jhu_robust.languages import Pair
from jhu_robust.text.dictionary.dictionary import Dictionary
from jhu_robust.text.dictionary.words import Translated, Word, lemma
from jhu_robust.text.terms.inline import with_inline_terms

_ALWAYS_BELOW = 50
"""A word that the training text has less often than this always gets its translation."""
_HIGHEST_RATE = 0.5
"""Each pair draws, up to this, the share of its other words that get theirs."""
_AS_A_LEMMA = 0.5
"""A list of terms mostly has lemmas, which the model must inflect (Bergmanis and Pinnis 2021)."""


class Teachable(NamedTuple):
    """A source word whose translation the target has, so that it is right to obey it as a term."""

    start: int
    end: int
    place: tuple[int, int]
    """Where the target has it."""
    term: str
    lemma: str
    least_chance: float


class _Link(NamedTuple):
    start: int
    end: int
    place: tuple[int, int]
    term: str


def teachable_words(source: str, target: str, dictionary: Dictionary) -> list[Teachable]:
    """Does the slow work, which is the same in every epoch."""
    translated = Translated(target, dictionary.pair.target)
    found = (_teachable(word, translated, dictionary) for word in dictionary.words.of(source))
    return list(filter(None, found))


def with_terms_taught(
    source: str, target: str, words: Iterable[Teachable], pair: Pair, draw: random.Random
) -> str:
    """Gives the source with some of its teachable words as terms."""
    translated, rate = Translated(target, pair.target), _HIGHEST_RATE * draw.random()
    links: list[_Link] = []
    for word in words:
        last = links[-1] if links and source[links[-1].end : word.start] in ("", " ", "-") else None
        # A term is often two words, so the word after one is drawn more often.
        if draw.random() >= max(_HIGHEST_RATE if last else rate, word.least_chance):
            continue
        link = _Link(*word[:3], word.lemma if draw.random() < _AS_A_LEMMA else word.term)
        if last and (both := _joined(last, link, translated, draw)):
            links[-1] = both
        elif all(link.place[1] <= each.place[0] or each.place[1] <= link.place[0] for each in links):
            links.append(link)
    return with_inline_terms(source, [(each.start, each.end, each.term) for each in links], pair)


def _teachable(word: Word, translated: Translated, dictionary: Dictionary) -> Teachable | None:
    occurrences, translations = dictionary.usage(word)
    chance = _ALWAYS_BELOW / max(occurrences, 1)
    for sense in sorted(word.senses, key=len, reverse=True):
        if place := translated.place_of(sense):
            return Teachable(word.start, word.end, place, sense, sense, chance)
    for seen in translations:
        if place := translated.place_of(seen):
            term = translated.written(*place)
            return Teachable(word.start, word.end, place, term, lemma(term, dictionary.pair.target), chance)
    return None


def _joined(first: _Link, second: _Link, translated: Translated, draw: random.Random) -> _Link | None:
    """Joins neighbours that the target has as one word, and half of those that it has in a row."""
    (start, gap), (resumed, end) = sorted((first.place, second.place))
    is_one = resumed < gap
    if not (is_one or (translated.text[gap:resumed] in ("", " ", "-") and draw.random() < 0.5)):
        return None
    place = start, max(gap, end)
    return _Link(first.start, second.end, place, translated.written(*place))
