"""Notices words that belong to a stretch in another language, by the word frequencies of each language."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate

import regex

from jhu_robust.text.evidence.words import frequencies, frequency, key_of, without_accents

_LANGUAGES = (
    *("en", "es", "fr", "de", "it", "pt", "nl", "sv", "da", "pl", "cs", "ro", "tr", "id", "fil"),
    *("ru", "uk", "bg", "ar", "fa"),
)
_SWITCH, _SWITCH_TO_ENGLISH = 2e-4, 1e-2
"""The chance that a stretch in one particular other language starts at a word."""
_REACH = 8
"""How many words on each side are looked at."""
_UNLISTED = 3e-8
_MOST_FROM_ONE_WORD = 6.0
_WORD = regex.compile(r"(?<![@#\w])\p{L}+")
_CHARACTERS_IN_REACH = 60
_CLEARLY = 10


def foreign_weight(keys: Sequence[str], place: int, language: str) -> float:
    """Gives the chance of meeting the word at `place` as a foreign one, to set beside its own frequency.

    It is high for `ben` in `ik ben ziek`, because its neighbours are far commoner in Dutch too.
    """
    total = 0.0
    for other, share in _shares(keys[place], language).items():
        before, after = keys[max(0, place - _REACH) : place][::-1], keys[place + 1 : place + 1 + _REACH]
        leads = ([_lead(key, other, language) for key in side] for side in (before, after))
        support = sum(max(accumulate(side, initial=0.0)) for side in leads)
        total += share * math.exp(support) * (_SWITCH_TO_ENGLISH if other == "en" else _SWITCH)
    return total


def is_foreign(word: regex.Match[str], language: str) -> bool:
    text, (start, end) = word.string, word.span()
    before = _WORD.findall(text, max(0, start - _CHARACTERS_IN_REACH), start)
    keys = list(map(key_of, [*before, word[0], *_WORD.findall(text, end, end + _CHARACTERS_IN_REACH)]))
    own = frequency(word[0], frequencies(language)) or _UNLISTED
    return foreign_weight(keys, len(before), language) > _CLEARLY * own


@lru_cache(200_000)
def _lead(key: str, other: str, language: str) -> float:
    """The logarithm of how much commoner a word is in the other language."""
    own = frequency(key, frequencies(language))
    if "'" in key and not own:
        own = min(frequency(part, frequencies(language)) for part in key.split("'"))
    lead = math.log(max(_shares(key, language).get(other, 0.0), _UNLISTED) / max(own, _UNLISTED))
    return min(lead, _MOST_FROM_ONE_WORD)


@lru_cache(100_000)
def _shares(key: str, language: str) -> dict[str, float]:
    found = ((other, _common_words(other).get(key)) for other in _LANGUAGES if other != language)
    return {other: share for other, share in found if share}


@cache
def _common_words(language: str) -> Mapping[str, float]:
    """Someone who quotes another language often leaves its accents out."""
    import wordfreq  # slow to import

    listed: dict[str, float] = wordfreq.get_frequency_dict(language, "small")
    accented = [word for word in reversed(listed) if not word.isascii()]
    plain = without_accents("\n".join(accented)).split("\n")
    return {each: listed[word] / 10 for each, word in zip(plain, accented, strict=False)} | listed
