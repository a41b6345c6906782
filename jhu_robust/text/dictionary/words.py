"""The words of a text that are worth translating on their own, and where a translation has one."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from jhu_robust.languages import uses_spaces
from jhu_robust.text.evidence.words import GRAMMATICAL, dictionary, frequencies, frequency, starts_a_sentence
from jhu_robust.text.spans import WORD
from jhu_robust.text.terms.finding import TermFinder

CACHED_WORDS = 500_000
# Hiragana mostly spells the endings and particles between such runs.
_WORD = regex.compile(rf"\p{{Han}}+|[\p{{Katakana}}ー]{{2,}}|{WORD.pattern}")
_VERB_ENDING = regex.compile(r"(?<=\p{Han}\p{Hiragana}*)\p{Hiragana}$")
_OF_THE_NEXT_SENSE = 0.5


class Word(NamedTuple):
    """A word, or a phrase that a dictionary lists as one."""

    start: int
    end: int
    key: str
    """What all its forms are counted under."""
    senses: Mapping[str, float] = {}
    """The translations that the dictionary offers for it at this place, with their odds."""


class Words:
    """Finds the words of one language, without a dictionary. Numbers and grammatical words are left out."""

    is_open = True
    """Whether the training text may add translations to those that are listed."""

    def __init__(self, language: str) -> None:
        self.language = language

    def of(self, text: str) -> list[Word]:
        found = (match for match in _WORD.finditer(text) if has_meaning(match[0], self.language))
        return [Word(*match.span(), lemma_key(match[0], self.language)) for match in found]


class TableWords(Words):
    """Gives the words that a user's table lists their translations, of which the first is the likeliest."""

    is_open = False

    def __init__(self, language: str, table: Iterable[tuple[str, str]]) -> None:
        super().__init__(language)
        self._finder = TermFinder(table, language)

    def of(self, text: str) -> list[Word]:
        listed = [
            Word(start, end, source, {each: _OF_THE_NEXT_SENSE**n for n, each in enumerate(targets)})
            for start, end, source, targets in self._finder.find(text)
        ]
        return with_the_others(listed, super().of(text))


class Translated:
    """A translation, in which the senses of its source's words are looked for."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self._language = text, language

    @cached_property
    def _words(self) -> list[regex.Match[str]]:
        return list(WORD.finditer(self.text))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, word in enumerate(self._words):
            for key in {word[0].casefold(), lemma_key(word[0], self._language)}:
                places.setdefault(key, []).append(place)
        return places

    def place_of(self, sense: str) -> tuple[int, int] | None:
        """Gives where the text has this sense, in any of its inflected forms."""
        if not uses_spaces(self._language):
            stem = _stem(sense)
            return (start, start + len(stem)) if (start := self.text.find(stem)) >= 0 else None
        keys = _keys(sense, self._language)
        for first in self._places.get(keys[0], ()) if keys else ():
            if all(first + n in self._places.get(key, ()) for n, key in enumerate(keys[1:], 1)):
                return self._words[first].start(), self._words[first + len(keys) - 1].end()
        return None

    def written(self, start: int, end: int) -> str:
        """Gives these words without a capital that only the start of the sentence has given them."""
        text, first = self.text[start:end], WORD.match(self.text, start)
        if first and starts_a_sentence(first) and first[0].istitle():
            lower = first[0].lower()
            return lower + text[len(lower) :] if lemma(lower, self._language, "").islower() else text
        return text


def with_the_others(words: list[Word], others: Iterable[Word]) -> list[Word]:
    """Adds, in the order of the text, each of the others that overlaps none of the words."""
    taken = {place for word in words for place in range(word.start, word.end)}
    free = [each for each in others if taken.isdisjoint(range(each.start, each.end))]
    return sorted(words + free, key=lambda word: word.start)


@lru_cache(CACHED_WORDS)
def has_meaning(word: str, language: str) -> bool:
    return not word[0].isdigit() and frequency(word, frequencies(language)) < GRAMMATICAL


@lru_cache(CACHED_WORDS)
def lemma(word: str, language: str, otherwise: str | None = None) -> str:
    return dictionary(language).get(word, word if otherwise is None else otherwise)


@lru_cache(CACHED_WORDS)
def lemma_key(word: str, language: str) -> str:
    return (lemma(word.lower(), language, "") or lemma(word, language)).casefold()


@lru_cache(CACHED_WORDS)
def _keys(sense: str, language: str) -> tuple[str, ...]:
    """A sense such as `of` is in most sentences, so finding it would say nothing."""
    words = WORD.findall(sense)
    return tuple(map(str.casefold, words)) if any(has_meaning(word, language) for word in words) else ()


@lru_cache(CACHED_WORDS)
def _stem(sense: str) -> str:
    return _VERB_ENDING.sub("", sense)
