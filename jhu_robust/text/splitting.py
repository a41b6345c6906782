"""Cuts a long line into pieces that a model can translate."""

from collections.abc import Callable, Iterator
from functools import cache

import regex

from jhu_robust.languages import primary_language, uses_spaces

_CLOSERS = r"""(?:["')\]”’」』）]|\s?»)*"""
_SENTENCE_END = regex.compile(rf"(?:[.!?…؟।]++{_CLOSERS}+(?:\s+|$)|[。！？]++{_CLOSERS}+\s*)|\s{{2,}}")
_WEAKER_ENDS = [
    regex.compile(r"[;:,]\s+|[、，；：]\s*"),
    regex.compile(r"\s+"),
    regex.compile(r"\X"),
    regex.compile(r"(?s)."),
]


def split_line(
    line: str, language: str, length: Callable[[str], int], limit: int, split_above: int | None = None
) -> list[str]:
    """A line longer than `split_above` is cut at every sentence end, and no piece exceeds `limit`.

    Only a sentence that is itself too long is cut further: at a clause, else a word, else a character.
    """
    if not line.strip():
        return []
    if length(line) <= min(limit, split_above or limit):
        return [line]
    return [piece for sentence in sentences(line, language) for piece in _halve(sentence, length, limit)]


def join_pieces(pieces: list[str], language: str) -> str:
    joined = ""
    for piece in filter(None, pieces):
        spaced = uses_spaces(language) or (joined[-1:].isascii() and piece[0].isascii())
        joined += " " + piece if joined and spaced else piece
    return joined


def sentences(line: str, language: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(line):
        before = line[start : end.start()]
        if before.strip() and not (end[0] == ". " and _is_abbreviation(before.rsplit(None, 1)[-1], language)):
            yield line[start : end.end()].strip()
            start = end.end()
    if line[start:].strip():
        yield line[start:].strip()


def _is_abbreviation(word: str, language: str) -> bool:
    word = word.lstrip("(\"'«“")
    dotted = regex.fullmatch(r"(?:\p{L}\.)+\p{L}", word)
    return bool(dotted) or word in _abbreviations(primary_language(language))


@cache
def _abbreviations(language: str) -> frozenset[str]:
    from sacremoses.corpus import NonbreakingPrefixes  # slow to import, and most lines are short

    return frozenset(NonbreakingPrefixes().words(language))


def _halve(text: str, length: Callable[[str], int], limit: int) -> Iterator[str]:
    if len(text) <= 1 or length(text) <= limit:
        yield text
        return
    # Near the middle, so that neither half is a fragment.
    middle = len(text) / 2
    for boundary in _WEAKER_ENDS:
        cuts = [match.end() for match in boundary.finditer(text) if abs(match.end() - middle) <= 0.8 * middle]
        if cuts:
            cut = min(cuts, key=lambda position: abs(position - middle))
            for half in filter(None, (text[:cut].strip(), text[cut:].strip())):
                yield from _halve(half, length, limit)
            return
