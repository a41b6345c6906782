"""Whether a sentence is clearly in another language than it should be, by py3langid."""

from functools import cache
from typing import Any

import regex

from jhu_robust.corpus.declared_languages import WIDESPREAD, same_language
from jhu_robust.languages import primary_language

SLOW_IMPORTS = ("jhu_robust.corpus.language_model",)

CLEAR_MARGIN = 10.0
"""How much likelier, as a logarithm, another language must be. At 10, under 0.1% of Tatoeba's short
sentences are rejected wrongly, and 99% of those in another language rightly."""
WIDE_MARGIN = 25.0
"""A margin that even close relatives stay below."""
IN_SEVERAL_SCRIPTS = ("az", "bs", "kk", "ku", "ms", "sr", "uz")
"""The identifier may know only one of their scripts, and take the other for a neighbour's language."""

_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# Japanese names and headings have no kana, and cannot be told from Chinese.
_LONGEST_HEADING = 30


@cache
def label_of(language: str) -> str | None:
    """None for a language that cannot be identified."""
    code = primary_language(language)
    return next((label for label in _identifier().labels if same_language(label, code)), None)


def is_in_another_language(text: str, label: str, other_side: str | None) -> bool:
    return likeliest_rival(text, label, other_side)[1] > CLEAR_MARGIN


def likeliest_rival(text: str, label: str | None, other_side: str | None) -> tuple[str, float]:
    """The likeliest language, and how much likelier it is than `label`, as a logarithm.

    Only widespread languages count, because English that is full of Japanese names looks most like Shona.
    """
    ranking: list[tuple[str, float]] = _identifier().rank(text)
    is_japanese = label == "ja" and (_KANA.search(text) or len(text) <= _LONGEST_HEADING)
    rival, best = next(
        (each, score)
        for each, score in ranking
        if (each in WIDESPREAD or each in (label, other_side)) and not (is_japanese and each == "zh")
    )
    own = next((score for each, score in ranking if each == label), ranking[-1][1])
    return rival, best - own


def _identifier() -> Any:
    from jhu_robust.corpus.language_model import IDENTIFIER

    return IDENTIFIER
