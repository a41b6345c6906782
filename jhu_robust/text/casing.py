"""Inline casing (Bérard et al. 2019): words are lower-cased, and a marker after each says how it was written.

`Tom`, `tom` and `TOM` so share their subwords. A capital at the start of a sentence needs no marker.
"""

from collections.abc import Sequence

import regex

from jhu_robust.text.markers import CASING_MARKERS, LITERAL, LOWER, PLACEHOLDER, TITLE, UPPER
from jhu_robust.text.settings import SamplingSettings
from jhu_robust.text.subwords import Segmenter

CASED_WORD = regex.compile(r"[\p{Lu}\p{Ll}\p{Lt}][\p{Lu}\p{Ll}\p{Lt}\p{M}]*")
_BEFORE_FIRST_WORD = regex.compile(rf"[^\p{{L}}\p{{N}}{PLACEHOLDER}]*")
_OWN = CASING_MARKERS + LITERAL
_ESCAPES = {ord(character): f"{LITERAL}{index}{LITERAL}" for index, character in enumerate(_OWN)}
_ESCAPED = regex.compile(f"{LITERAL}([0-3]){LITERAL}|{LITERAL}")
_MARKED = {
    gap: regex.compile(
        rf"({CASED_WORD.pattern})(?:{gap and ' ?'}([{CASING_MARKERS}]))?|{gap and ' ?'}[{CASING_MARKERS}]"
    )
    for gap in ("", " ")
}


def mark_case(text: str, gap: str = "") -> str:
    """`gap` goes before each marker. A word that no marker would give back, such as `iPhone`, stays."""
    text = text.translate(_ESCAPES)
    first = _first_word(text)

    def marked(match: regex.Match[str]) -> str:
        word, is_first = match[0], match.start() == first
        lower = word.lower()
        if word == lower:
            return word + gap + LOWER if is_first else word
        if not CASED_WORD.fullmatch(lower) or lower != lower.lower():
            return word
        if word == _capitalised(lower):
            return lower if is_first else lower + gap + TITLE
        return lower + gap + UPPER if word == lower.upper() else word

    return CASED_WORD.sub(marked, text)


def apply_case(text: str, gap: str = "") -> str:
    """Undoes `mark_case`, and drops a marker that follows no word."""
    first = _first_word(text)

    def written(match: regex.Match[str]) -> str:
        word, marker = match[1] or "", match[2]
        if marker == UPPER:
            return word.upper()
        is_title = marker == TITLE or (not marker and match.start() == first and word == word.lower())
        return _capitalised(word) if is_title else word

    return _ESCAPED.sub(
        lambda match: _OWN[int(match[1])] if match[1] else "", _MARKED[gap].sub(written, text)
    )


class InlineCasing(Segmenter):
    """Around a subword model that was learned from marked text."""

    def __init__(self, subwords: Segmenter, gap: str) -> None:
        self._subwords, self._gap = subwords, gap

    def split(self, text: str) -> list[str]:
        return self._subwords.split(mark_case(text, self._gap))

    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        return self._subwords.sample([mark_case(text, self._gap) for text in texts], settings, seed)

    def join(self, tokens: Sequence[str]) -> str:
        return apply_case(self._subwords.join(tokens), self._gap)


def _first_word(text: str) -> int:
    match = _BEFORE_FIRST_WORD.match(text)
    return match.end() if match else 0


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]
