"""The words of running text, and how common each is."""

import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

import regex

from jhu_robust.languages import uses_spaces
from jhu_robust.text.spans import LETTER

# Not a part of `user_name`, `$total`, `main.c`, `U.S.` or `f*cking`.
PROSE_WORD = regex.compile(
    rf"(?<![_$\\]|\w[.*\])]|{LETTER}['’]?)(?>{LETTER}+(?:['’]{LETTER}+)*)(?!_|[.*\[(]\w)"
)

LISTED, EVERYDAY, GRAMMATICAL = 1e-5, 1e-4, 1e-3
"""Frequencies. An everyday word is unlikely to be an acronym, and a grammatical one to be a name."""

_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
_SENTENCE_START = regex.compile(r"(?:^|\n)[^\p{L}\p{N}]{0,8}$", regex.REVERSE)
# In these scripts a slip of the finger does not give a word that is one letter off.
_TYPED_BY_SYLLABLE = ("ko",)
_LISTED_AS = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh"}


def starts_a_sentence(word: regex.Match[str]) -> bool:
    """In a text that has each sentence on a line of its own."""
    return bool(_SENTENCE_START.match(word.string, 0, word.start()))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def key_of(word: str) -> str:
    return word.lower().replace("’", "'").replace("ς", "σ")


@cache
def frequencies(language: str) -> Mapping[str, float]:
    """Each word's share of all text, by its `key_of`. It is empty where words cannot be looked up."""
    return listed_words(language) if uses_spaces(language) and language not in _TYPED_BY_SYLLABLE else {}


@cache
def listed_words(language: str, size: str = "best") -> Mapping[str, float]:
    """The same shares for any language that wordfreq lists, also one whose text does not show its words."""
    import wordfreq  # slow to import

    listed = _LISTED_AS.get(language, language)
    return wordfreq.get_frequency_dict(listed, size) if listed in wordfreq.available_languages(size) else {}


@lru_cache(300_000)
def is_in_dictionary(key: str, language: str) -> bool:
    words = dictionary(language)
    return key in words or key.capitalize() in words


def frequency(word: str, listed: Mapping[str, float]) -> float:
    """The lists write `ß` as `ss`, and `ς` as `σ`."""
    return listed.get(word.casefold().replace("’", "'"), 0.0)


@cache
def dictionary(language: str) -> Mapping[str, str]:
    """From each correct word, in its usual case, to its lemma. Unlike the frequencies, it has rare words such
    as `ewes`, few misspellings and few names. It is empty for a language that simplemma lacks.
    """
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY, dictionary_factory

    listed = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}.get(language, language)
    is_known = listed in dictionary_factory.SUPPORTED_LANGUAGES
    return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(listed) if is_known else {}
