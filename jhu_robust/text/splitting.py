"""Cuts a long line into pieces that a model can translate, and joins their translations."""

from collections.abc import Callable, Iterator

import regex

from jhu_robust.languages import standard_language
from jhu_robust.text.graphemes import GRAPHEME
from jhu_robust.text.sentences import sentences

# Thai, Lao, Khmer, Burmese and Tibetan have no space between words, but they do between sentences.
_NO_SPACE_BETWEEN_SENTENCES = ("ja", "zh", "yue", "wuu", "lzh")
_WEAKER_ENDS = [
    regex.compile(r"[。！？]++(?![」』）”])\s*"),
    regex.compile(r"[;:,]\s+|[、，；：]\s*"),
    # Not within `12 500` or `5 €`.
    regex.compile(r"(?<![\d\p{Sc}\s])\s++|(?<!\s)\s++(?![\d\p{Sc}%])"),
    regex.compile(r"\s+"),
    # Not within `283,82` or `notes.txt`, in a script without spaces.
    regex.compile(rf"[!-~]++(?!\p{{M}})|{GRAPHEME}"),
    regex.compile(GRAPHEME),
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
    if length(line) <= (limit if split_above is None else min(limit, split_above)):
        return [line]
    return [piece for sentence in sentences(line, language) for piece in _halve(sentence, length, limit)]


def join_pieces(pieces: list[str], language: str) -> str:
    always_spaced = standard_language(language) not in _NO_SPACE_BETWEEN_SENTENCES
    parts: list[str] = []
    for piece in filter(None, pieces):
        if parts and (always_spaced or (parts[-1][-1].isascii() and piece[0].isascii())):
            parts.append(" ")
        parts.append(piece)
    return "".join(parts)


def _halve(text: str, length: Callable[[str], int], limit: int) -> Iterator[str]:
    if len(text) <= 1 or length(text) <= limit:
        yield text
        return
    for half in halves(text):
        yield from _halve(half, length, limit)


def halves(text: str) -> list[str]:
    """The cut is at the strongest boundary near the middle, so that neither half is a fragment."""
    middle = len(text) / 2
    for boundary in _WEAKER_ENDS:
        cuts = [match.end() for match in boundary.finditer(text) if abs(match.end() - middle) <= 0.8 * middle]
        if cuts:
            cut = min(cuts, key=lambda position: abs(position - middle))
            return list(filter(None, (text[:cut].strip(), text[cut:].strip())))
    return [text]
