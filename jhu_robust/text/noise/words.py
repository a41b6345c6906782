"""What noise takes for a character and a word, in any script."""

import string
import unicodedata
from functools import cache

import regex

# A character is what a reader sees as one: a letter or digit with its marks. Emoji are none, not even 1️⃣.
_LETTER = r"(?![\p{Extended_Pictographic}]|.[\ufe0f\u20e3])(?=[\p{L}\p{N}])\X"

CHARACTER = regex.compile(_LETTER)
WORD = regex.compile(rf"(?P<word>(?:{_LETTER})+)|\X")
"""It passes over anything else whole, so that no match starts inside a character."""
COMPOUND = regex.compile(rf"(?P<word>(?:{_LETTER})+(?:['’-](?:{_LETTER})+)*)|\X")

_BLOCK = 128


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
