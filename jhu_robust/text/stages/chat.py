"""Writes out the abbreviations of chat, from a short list for each language."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex

from jhu_robust.files import stored_lines
from jhu_robust.text.spans import LETTER
from jhu_robust.text.stages.stage import Change, Piece, Stage
from jhu_robust.text.stages.words import key_of, reworded, starts_a_sentence

# Only a word that stands alone: not the `u` of `u-turn`, `U.S.` or `(u)`, nor a unit as in `5 k`.
_WORD = regex.compile(
    rf"(?<![^\s\"“«*,;!?…(]|[\d=]\s)(?:[wb]/[oc]?|(?>{LETTER}+(?:['’]{LETTER}+)*))(?![-_/=+'’]|\.\w|{LETTER})"
    r"(?!(?<=(?<!\w)\w)\)| [=<>]|\. \d)"
)
_LETTERS = re.compile(r"\w+")
_NAME = regex.compile(r" \p{Lu}\p{Ll}")
_AMBIGUOUS = "?"


class _Meaning(NamedTuple):
    words: str
    is_ambiguous: bool
    """It is also an ordinary word or a letter, and so is written out only beside another abbreviation."""


class Chat(Stage):
    name = "chat"

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        meanings = _meanings(self.language)
        # Most lines have no abbreviation, and their letters show that far sooner than `_WORD` does.
        signs = {_LETTERS.findall(key)[0] for key, meaning in meanings.items() if not meaning.is_ambiguous}

        def rewrite(text: str) -> str:
            return text if signs.isdisjoint(_LETTERS.findall(text.lower())) else _written_out(meanings, text)

        return reworded(pieces, rewrite)


def _written_out(meanings: dict[str, _Meaning], text: str) -> str:
    def meaning(word: regex.Match[str]) -> _Meaning | None:
        found = meanings.get(key_of(word[0]))
        if not found or word[0].islower():
            return found
        # With capitals it may be a name, such as the IMO or Ty Cobb.
        if word[0] != word[0].capitalize() or not starts_a_sentence(word) or _NAME.match(text, word.end()):
            return None
        return found._replace(is_ambiguous=found.is_ambiguous or len(word[0]) < 3)

    def replaced(word: regex.Match[str]) -> str:
        if not (found := meaning(word)):
            return word[0]
        return found.words[0].upper() + found.words[1:] if word[0][0].isupper() else found.words

    is_chat = any(each and not each.is_ambiguous for each in map(meaning, _WORD.finditer(text)))
    return _WORD.sub(replaced, text) if is_chat else text


@cache
def _meanings(language: str) -> dict[str, _Meaning]:
    file, meanings = Path(__file__).with_name(f"chat.{language}.txt"), {}
    for line in stored_lines(file) if file.is_file() else ():
        abbreviations, _, words = line.partition(" = ")
        for each in abbreviations.split() if not line.startswith("#") else ():
            meanings[each.removesuffix(_AMBIGUOUS)] = _Meaning(words, each.endswith(_AMBIGUOUS))
    return meanings
