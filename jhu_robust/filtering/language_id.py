"""Whether a sentence is clearly in another language than it should be, by py3langid."""

from functools import cache
from typing import Any

import regex

from jhu_robust.corpus.declared_languages import is_language, same_language
from jhu_robust.languages import primary_language

# How much likelier, as a logarithm, another language must be. At 10, under 0.1% of Tatoeba's short
# sentences are rejected wrongly, and 99% of those in another language rightly.
_MARGIN = 10.0
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# Japanese names and headings have no kana, and cannot be told from Chinese.
_LONGEST_HEADING = 30


def label_of(language: str) -> str | None:
    """None for a language that cannot be identified."""
    code = primary_language(language)
    return next((label for label in _identifier().labels if same_language(label, code)), None)


def is_in_another_language(text: str, label: str, other_side: str | None) -> bool:
    """Only widespread languages count. English that is full of Japanese names looks most like Shona."""
    scores = dict(_identifier().rank(text))
    rivals = _widespread() | {other_side or label}
    if label == "ja" and (_KANA.search(text) or len(text) <= _LONGEST_HEADING):
        rivals -= {"zh"}
    return bool(max(scores[rival] for rival in rivals) - scores[label] > _MARGIN)


@cache
def _widespread() -> frozenset[str]:
    return frozenset(filter(is_language, _identifier().labels))


def _identifier() -> Any:
    from jhu_robust.corpus.language_model import IDENTIFIER

    return IDENTIFIER
