"""Cheap tests for faults that translation models may score well: copies, mojibake, wrong languages."""

from collections import Counter
from functools import cache
from typing import Any, Literal

import regex

from jhu_robust.corpus.declared_languages import same_language
from jhu_robust.filtering.settings import PassSettings
from jhu_robust.languages import Pair, primary_language

Rejection = Literal["empty", "copy", "mojibake", "wrong-language", "too-long"]

# How much likelier, as a logarithm, another language must be. At 10, under 0.1% of Tatoeba's short
# sentences are rejected wrongly, and 99% of those in another language rightly.
_LANGUAGE_MARGIN = 10.0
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
        labels = [_label(language) if settings.language_id else None for language in pair]
        self._labels = labels
        self.unknown_languages = [
            language
            for language, label in zip(pair, labels, strict=True)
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
        sides = zip((source, target), self._labels, strict=True)
        return "wrong-language" if any(label and _is_other(text, label) for text, label in sides) else None


def is_copy(source: str, target: str) -> bool:
    """Whether most words of the longer side stand in the other too. So it is with no words at all."""
    one, other = (Counter(_WORD.findall(text.casefold())) for text in (source, target))
    return (one & other).total() >= _COPIED_SHARE * max(one.total(), other.total())


def _is_other(text: str, label: str) -> bool:
    ranked = _identifier().rank(text)
    return bool(ranked[0][0] != label and ranked[0][1] - dict(ranked)[label] > _LANGUAGE_MARGIN)


def _label(language: str) -> str | None:
    code = primary_language(language)
    return next((label for label in _identifier().labels if same_language(label, code)), None)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to load

    return LanguageIdentifier.from_model_file(MODEL_FILE)
