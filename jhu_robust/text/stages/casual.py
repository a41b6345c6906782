"""Tells a line that was typed casually from edited text, which the bolder repairs must leave alone."""

from collections.abc import Sequence

import regex

from jhu_robust.text.stages.stage import Piece
from jhu_robust.text.stages.words import is_code

LAUGHTER = r"lol|lmf?ao|rofl|(?:ha){2,}h?|(?:he){2,}|[mp]t?dr"

_SIGNS = regex.compile(
    rf"""
      [!?]{{2}} | \p{{L}}\.\.(?!\.) | \.{{4}}              # what??  well..  well....
    | \b(?i:{LAUGHTER})\b
    | (?<![\w.'’-]) i (?:['’](?:m|ve|ll|d)\b | [ ](?:am|was|have|had|do|don['’]t|can|think|just|know)\b)
    """,
    regex.VERBOSE,
)
_SMALL_START = regex.compile(r"[\"“(]?\p{Ll}+(?:['’]\p{Ll}+)?[ ,]")
_NO_STOP = regex.compile(r"[\p{L}\d,]$", regex.REVERSE)
_I_OR_YOU = regex.compile(r"\b(?:I(?=['’]| \p{Ll})|[Mm]e|[Mm]y|you|[Jj]e|[Jj]['’]|tu|[Ii]ch|du)\b")


def is_laughter(word: str) -> bool:
    return bool(regex.fullmatch(LAUGHTER, word.lower()))


def is_casual(line: Sequence[Piece]) -> bool:
    """Whether a word had to be mended, or the line has a sign of chat, such as `!!` or no first capital.

    A heading has no stop either, so a missing one counts only where the writer says `I` or `you`.
    """
    typed = [piece.typed or piece.text for piece in line]
    if any(was.casefold() != piece.text.casefold() for was, piece in zip(typed, line, strict=True)):
        return True
    if is_code(line):
        return False
    is_left_open = _NO_STOP.match(typed[-1]) and any(map(_I_OR_YOU.search, typed))
    return bool(is_left_open or _SMALL_START.match(typed[0]) or any(map(_SIGNS.search, typed)))
