"""Natural noise (Belinkov and Bisk 2018): words give way to misspellings that people have made."""

import random
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import regex

from jhu_robust.corpus import read_lines
from jhu_robust.errors import InputError
from jhu_robust.text.noise.words import COMPOUND, WORD

WordList = Mapping[str, Sequence[str]]
"""The misspellings of each word."""

_ENTRY = regex.compile(r'[^\s,;"]+')
_HEADER = regex.compile(
    r"(?i)(words?|correct\w*|original)( word)? (misspel|variant|error|typo|wrong|incorrect)"
)
_TITLE_ROWS = 10


def read_word_list(path: Path | str) -> WordList:
    """Reads real misspellings. Each line has a word and its misspellings, between spaces, tabs, commas or
    semicolons.
    """
    rows = [_ENTRY.findall(unicodedata.normalize("NFC", line)) for line in read_lines(path)]
    headers = (number for number, row in enumerate(rows[:_TITLE_ROWS], 1) if _HEADER.match(" ".join(row)))
    words: dict[str, list[str]] = {}
    for word, *variants in filter(None, rows[next(headers, 0) :]):
        if wrong := [variant for variant in variants if variant != word]:
            words.setdefault(word, []).extend(wrong)
    if not words:
        raise InputError(
            f"{path} lists no misspelling. Each line needs a word and its variants, "
            "such as: Familie Famielie Fammilie"
        )
    return words


def natural_noise(line: str, words: WordList, prob: float, draw: random.Random) -> str:
    """`E-Mail` and `l'homme` are looked up whole, and else part by part."""

    def noised(match: regex.Match[str]) -> str:
        word = match["word"]
        if word and (variants := words.get(unicodedata.normalize("NFC", word))):
            return draw.choice(variants) if draw.random() < prob else word
        return WORD.sub(noised, word) if word and match.re is COMPOUND else match[0]

    return COMPOUND.sub(noised, line)
