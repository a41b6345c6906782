"""The words of English text, with the Japanese headwords that JMdict and JMnedict gloss by them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import regex

from jhu_robust.text.dictionary import jmdict
from jhu_robust.text.dictionary.jmdict import WordClass
from jhu_robust.text.dictionary.words import CACHED_WORDS, Word, Words, has_meaning, lemma, with_the_others
from jhu_robust.text.evidence.words import PROSE_WORD, listed_words, starts_a_sentence

_LONGEST_PHRASE = 3
_AFTER: dict[WordClass, str] = {
    "verb": "to i you we they he she will would can could should must not don't didn't can't won't",
    "noun": "a an the my your his her its our their of in on at for with",
}
_CLASS_AFTER = {word: own for own, words in _AFTER.items() for word in words.split()}
_NEXT_SENSE, _NEXT_GLOSS, _UNLIKELY = 0.4, 0.6, 0.2
"""Factors of a translation's odds."""
_RARE, _UNLISTED = 1e-6, 1e-8
_MOST_SENSES = 20


class EnglishWords(Words):
    def __init__(self) -> None:
        super().__init__("en")

    def of(self, text: str) -> list[Word]:
        return with_the_others(list(_listed(list(PROSE_WORD.finditer(text)))), super().of(text))


def _listed(words: list[regex.Match[str]]) -> Iterator[Word]:
    """Gives the longest phrases that have an entry. The word before one hints at its class."""
    done = 0
    for first, word in enumerate(words):
        if first < done or not has_meaning(word[0], "en"):
            continue
        word_class = _CLASS_AFTER.get(words[first - 1][0].lower()) if first else None
        for end in range(min(first + _LONGEST_PHRASE, len(words)), first, -1):
            phrase, last = word.string[word.start() : words[end - 1].end()], words[end - 1][0].lower()
            key = phrase.lower().removesuffix(last) + lemma(last, "en").lower()
            is_name = phrase[0].isupper() and not starts_a_sentence(word)
            if senses := _senses(phrase, key, word_class, is_name):
                yield Word(word.start(), words[end - 1].end(), key, senses)
                done = end
                break


@lru_cache(CACHED_WORDS)
def _senses(phrase: str, key: str, word_class: WordClass | None, is_name: bool) -> Mapping[str, float]:
    found: dict[str, float] = {}
    for gloss in dict.fromkeys([phrase] if is_name else [phrase, phrase.lower(), key]):
        for entry in jmdict.entries_meaning(gloss):
            for number, sense in enumerate(entry.senses):
                if gloss in sense.glosses:
                    spellings = entry.kana if sense.is_in_kana else entry.kanji or entry.kana
                    spelling, is_common = next(iter(spellings.items()))
                    doubts = 2 - is_common - sense.is_in_use + (word_class not in (None, *sense.classes))
                    odds = _NEXT_SENSE**number * _NEXT_GLOSS ** sense.glosses.index(gloss) * _UNLIKELY**doubts
                    found[spelling] = max(found.get(spelling, 0), odds * _familiarity(spelling, is_common))
    if is_name and not found:
        found = {
            each: _familiarity(each)
            for each in jmdict.spellings_of_name(phrase)
            if each in listed_words("ja")
        }
    return dict(sorted(found.items(), key=lambda sense: -sense[1])[:_MOST_SENSES])


def _familiarity(spelling: str, is_common: bool = True) -> float:
    """The frequencies lack most compounds, and count a rare word with others of its spelling."""
    share = listed_words("ja").get(spelling, 0.0)
    return float((max(share, _RARE) if is_common else min(share + _UNLISTED, _RARE)) ** 0.3)
