"""Writes target words beside their source words in training pairs, so that a model learns to follow terms."""

import random
from typing import NamedTuple

from jhu_robust.text.dictionary.dictionary import Dictionary
from jhu_robust.text.dictionary.words import Translated, Word, lemma
from jhu_robust.text.terms.inline import with_inline_terms

_ALWAYS_BELOW = 50
"""A word that the training text has less often than this always gets its translation."""
_HIGHEST_RATE = 0.5
"""Each pair draws, up to this, the share of its other words that get theirs."""
_AS_A_LEMMA = 0.5
"""A list of terms mostly has lemmas, which the model must inflect (Bergmanis and Pinnis 2021)."""


class _Link(NamedTuple):
    start: int
    end: int
    place: tuple[int, int]
    """Where the target has it."""
    term: str


def with_terms_taught(source: str, target: str, dictionary: Dictionary, draw: random.Random) -> str:
    """Gives the source with some of its words as terms. The target has each, so it is right to obey."""
    translated, rate = Translated(target, dictionary.pair.target), _HIGHEST_RATE * draw.random()
    links: list[_Link] = []
    for word in dictionary.words.of(source):
        last = links[-1] if links and source[links[-1].end : word.start] in ("", " ", "-") else None
        # A term is often two words, so the word after one is drawn more often.
        chance = max(
            rate, _HIGHEST_RATE * bool(last), _ALWAYS_BELOW / max(dictionary.usage(word).occurrences, 1)
        )
        if draw.random() >= chance or not (link := _linked(word, translated, dictionary, draw)):
            continue
        if last and (both := _joined(last, link, translated, draw)):
            links[-1] = both
        elif all(link.place[1] <= each.place[0] or each.place[1] <= link.place[0] for each in links):
            links.append(link)
    return with_inline_terms(source, [(each.start, each.end, each.term) for each in links], dictionary.pair)


def _linked(word: Word, translated: Translated, dictionary: Dictionary, draw: random.Random) -> _Link | None:
    for sense in sorted(word.senses, key=len, reverse=True):
        if place := translated.place_of(sense):
            return _Link(word.start, word.end, place, sense)
    for seen in dictionary.usage(word).translations:
        if place := translated.place_of(seen):
            term = translated.written(*place)
            term = lemma(term, dictionary.pair.target) if draw.random() < _AS_A_LEMMA else term
            return _Link(word.start, word.end, place, term)
    return None


def _joined(first: _Link, second: _Link, translated: Translated, draw: random.Random) -> _Link | None:
    """Joins neighbours that the target has as one word, and half of those that it has in a row."""
    (start, gap), (resumed, end) = sorted((first.place, second.place))
    is_one = resumed < gap
    if not (is_one or (translated.text[gap:resumed] in ("", " ", "-") and draw.random() < 0.5)):
        return None
    place = start, max(gap, end)
    return _Link(first.start, second.end, place, translated.written(*place))
