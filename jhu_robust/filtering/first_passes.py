"""Cheap tests for faults that translation models may score well: copies, mojibake, wrong languages."""

from collections import Counter
from typing import Literal

import regex

from jhu_robust.corpus.language_id import is_in_another_language, label_of
from jhu_robust.filtering.settings import PassSettings
from jhu_robust.languages import Pair

Rejection = Literal["empty", "copy", "mojibake", "wrong-language", "too-long"]

_COPIED_SHARE = 0.7
# Digits and punctuation are rightly the same on both sides. Without spaces, each character is a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}]+")
# UTF-8 that was read as Windows-1252: `Ã©` for é, `â€™` for ’, or three such signs for a Japanese character.
_SECOND_BYTE = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = regex.compile(
    rf"""
      [ÂÃ] {_SECOND_BYTE} (?<! \p{{Lu}} [ÂÃ] [\xa0»”’…] )  # but not the Portuguese «AMANHÃ»
    | â€
    | (?: [ÐÑ] {_SECOND_BYTE} | [ã-é] {_SECOND_BYTE}{{2}} ){{2}}
    """,
    regex.VERBOSE,
)


class FirstPasses:
    def __init__(self, pair: Pair, settings: PassSettings) -> None:
        self._settings = settings
        self._labels = [label_of(language) if settings.language_id else None for language in pair]
        self.unknown_languages = [
            language
            for language, label in zip(pair, self._labels, strict=True)
            if settings.language_id and not label
        ]
        """Those that cannot be identified, and so are not tested."""

    def rejection(self, source: str, target: str) -> Rejection | None:
        if not (source.strip() and target.strip()):
            return "empty"
        if self._settings.copy_detection and is_copy(source, target):
            return "copy"
        if self._settings.encoding_check and _MOJIBAKE.search(f"{source}\n{target}"):
            return "mojibake"
        for text, label, other in zip((source, target), self._labels, reversed(self._labels), strict=True):
            if label and is_in_another_language(text, label, other):
                return "wrong-language"
        return None


def is_copy(source: str, target: str) -> bool:
    """Whether most words of the longer side stand in the other too. So it is with no words at all."""
    one, other = (Counter(_WORD.findall(text.casefold())) for text in (source, target))
    return (one & other).total() >= _COPIED_SHARE * max(one.total(), other.total())
