"""Synthetic and natural noise (Belinkov and Bisk 2018) over lines of text, in any script."""

import random
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import regex

from jhu_robust.corpus import read_lines
from jhu_robust.corpus.lines import text_lines
from jhu_robust.errors import InputError
from jhu_robust.text.noise.settings import NoiseSettings, SyntheticKind

# A character is what a reader sees as one: a letter or digit with its marks. Emoji are none, not even 1️⃣.
_LETTER = r"(?![\p{Extended_Pictographic}]|.[\ufe0f\u20e3])(?=[\p{L}\p{N}])\X"

CHARACTER = regex.compile(_LETTER)
WORD = regex.compile(rf"(?P<word>(?:{_LETTER})+)|\X")
"""It passes over anything else whole, so that no match starts inside a character."""
COMPOUND = regex.compile(rf"(?P<word>(?:{_LETTER})+(?:['’-](?:{_LETTER})+)*)|\X")

_BLOCK = 128

EDITS = ("delete", "insert", "replace", "switch")

WordList = Mapping[str, Sequence[str]]
"""The misspellings of each word."""

_ENTRY = regex.compile(r'[^\s,;"]+')
_HEADER = regex.compile(
    r"(?i)(words?|correct\w*|original)( word)? (misspel|variant|error|typo|wrong|incorrect)"
)
_TITLE_ROWS = 10


@cache
def alphabet_of(letter: str) -> str:
    """Two or more letters of the same script and case, from which a wrong one can be drawn."""
    script, category = _script(letter), unicodedata.category(letter)
    if script != "LATIN":
        start = ord(letter) // _BLOCK * _BLOCK
        block = [other for other in map(chr, range(start, start + _BLOCK)) if CHARACTER.fullmatch(other)]
        alike = [
            other for other in block if (_script(other), unicodedata.category(other)) == (script, category)
        ]
        for letters in alike, block:
            if len(letters) > 1:
                return "".join(letters)
    return string.ascii_uppercase if letter.isupper() else string.ascii_lowercase


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def add_noise(
    lines: Iterable[str], settings: NoiseSettings, words: WordList | None = None, start: int = 0
) -> Iterator[str]:
    """Gives each line with noise in it. The kind `natural` needs `words`, from `read_word_list`.

    A line's noise depends only on the settings and on the line's number, which counts from `start`.
    """
    kind, prob = settings.kind, settings.prob
    if kind == "natural" and not words:
        raise InputError("Natural noise needs a list of words and their misspellings.")

    def noised(number: int, line: str) -> str:
        draw = random.Random(f"{settings.seed} {kind} {prob} {number}")
        if kind == "natural":
            return natural_noise(line, words or {}, prob, draw)
        return synthetic_noise(line, kind, prob, draw)

    return (noised(number, line) for number, line in enumerate(text_lines(lines, "the text"), start))


def synthetic_noise(line: str, kind: SyntheticKind, prob: float, draw: random.Random) -> str:
    rates: dict[str, float] = dict.fromkeys(EDITS, prob / len(EDITS)) if kind == "all" else {kind: prob}
    return WORD.sub(lambda match: noised_word(match[0], rates, draw) if match["word"] else match[0], line)


def noised_word(
    word: str, rates: dict[str, float], draw: random.Random, wrong: Callable[[str], str] = alphabet_of
) -> str:
    """`wrong` gives the letters that may be typed beside a letter or in its place."""
    characters = list(word) if word.isascii() else CHARACTER.findall(word)
    written, is_taken, chance_of_being_taken = [], False, 0.0
    for index, character in enumerate(characters):
        # Never the first or the last character, and never two that are the same, which would change nothing.
        can_switch = 0 < index < len(characters) - 2 and _plain(character) != _plain(characters[index + 1])
        # A switch takes the next character along. Those that stay free make up for it, so each has its rate.
        edit = None if is_taken else _choose(rates, draw.random() * (1 - chance_of_being_taken))
        if edit == "switch" and can_switch:
            written += [characters[index + 1], character]
        elif edit == "insert":
            written += [character, draw.choice(wrong(_plain(character)[0]))]
        elif edit == "replace":
            letter = _plain(character)[0]
            written.append(draw.choice(wrong(letter).replace(letter, "")))
        elif edit != "delete" and not is_taken:
            written.append(character)
        is_taken = edit == "switch" and can_switch
        chance_of_being_taken = rates.get("switch", 0.0) if can_switch else 0.0
    return "".join(written)


def _choose(rates: dict[str, float], point: float) -> str | None:
    for edit, rate in rates.items():
        if point < rate:
            return edit
        point -= rate
    return None


def _plain(character: str) -> str:
    return unicodedata.normalize("NFC", character)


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
