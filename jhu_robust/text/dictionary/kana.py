"""Spells kana in Latin letters, and finds the English word that a loanword in katakana may be."""

import re
from collections import defaultdict
from functools import cache

import jaconv
from rapidfuzz.fuzz import ratio

from jhu_robust.text.evidence.words import frequencies

_LONG_VOWEL = re.compile(r"(?<=[oO])[ou](?!e)|(?<=[uU])u")
_SMALL_VOWELS = dict(zip("ぁぃぅぇぉ", "aiueo", strict=True))
# Each English spelling as Japanese hears it. An `r` after a vowel only lengthens that.
_AS_HEARD = {
    "c(?=[eiy])": "s",
    "ck|qu|c(?!h)": "k",
    "x": "ks",
    "ph": "f",
    "th": "s",
    "ti(?=on)": "shi",
    "(?<=[aeiou])(?:r(?![aeiouyr])|w(?![aeiou])|gh)": "",
    "l": "r",
    "v": "b",
    "y": "i",
    "(?<=..[^aeiou])e$": "",
}
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _AS_HEARD))
_SOUNDS = tuple(_AS_HEARD.values())
_ADDED_VOWEL = re.compile(r"(?<=[kgszfbpmr])u|(?<=[td])o")
"""Japanese puts a vowel after each consonant but `n`."""
_DOUBLED = re.compile(r"(.)\1+")
_CONSONANTS = str.maketrans("zjm", "sgn", "aeiouywh")
_RAREST = 5e-8
_FEWEST_CONSONANTS = 3
_LEAST_LIKENESS = 90


def without_long_vowels(text: str) -> str:
    """English mostly writes `Satou` as `Sato`."""
    return _LONG_VOWEL.sub("", text)


def romanized(kana: str) -> str:
    """Gives Hepburn's spelling, or nothing if the text is not all kana."""
    spelt = ""
    for part in re.split(f"([{''.join(_SMALL_VOWELS)}])", jaconv.kata2hira(kana).replace("ゔ", "ぶ")):
        # A small vowel replaces the one before it.
        spelt = (
            spelt[:-1] + _SMALL_VOWELS[part] if part in _SMALL_VOWELS else spelt + jaconv.kana2alphabet(part)
        )
    spelt = without_long_vowels(spelt.replace("xtsu", "").replace("-", ""))
    return spelt if spelt.isascii() and spelt.isalpha() else ""


def english_for(katakana: str) -> str | None:
    """Gives the English word that sounds like it, if there is one. スカイリム gives `skyrim`."""
    heard = _DOUBLED.sub(r"\1", _ADDED_VOWEL.sub("", romanized(katakana)))
    if len(consonants := _consonants(heard)) < _FEWEST_CONSONANTS:
        return None
    # The words are in the order of their frequency, so the commoner one wins a tie.
    likeness = {word: ratio(heard, own) for word, own in _by_consonants().get(consonants, ())}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _LEAST_LIKENESS else None


def _consonants(heard: str) -> str:
    return heard.translate(_CONSONANTS)


@cache
def _by_consonants() -> dict[str, list[tuple[str, str]]]:
    found = defaultdict(list)
    for word, share in frequencies("en").items():
        if share >= _RAREST and word.isascii() and word.isalpha():
            heard = _DOUBLED.sub(r"\1", _SPELLING.sub(lambda at: _SOUNDS[(at.lastindex or 1) - 1], word))
            heard = _ADDED_VOWEL.sub("", heard)
            found[_consonants(heard)].append((word, heard))
    return found
