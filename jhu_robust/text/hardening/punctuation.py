"""Careless punctuation. A model that has seen only whole sentences tends to run on where one has no stop."""

import regex

from jhu_robust.languages import standard_language, uses_spaces
from jhu_robust.text.markers import PLACEHOLDER

_SPACE_BEFORE = regex.compile(r"(?<=[\p{L})]) +(?=[.)](?:\s|$)|,[\s\p{L}])|(?<=\() +(?=\p{L})")
_SPACE_MISSING = regex.compile(r"(?<=\p{Ll}{2}[.!?])(?=\p{Lu}\p{Ll})|(?<=\p{L}{2},)(?=\p{L}{2}|I\b)")
_OPEN_END = regex.compile(rf"[\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}\d{PLACEHOLDER}]\s?[)\"”»]?$")
_FEWEST_WORDS = 3
_QUESTIONS = {
    "en": r"(?:why|how|what(?! a\b)|(?:who|where|when|which)(?= (?:is|are|do|does|did|can|should)\b)"
    r"|(?:am|is|are|was|were|do|does|did|can|could|should|would|will|has|have)"
    r"(?= (?:i|you|he|she|we|they|there|anyone|anybody|someone)\b)|(?:is|does)(?= (?:it|this|that)\b))",
    "fr": r"(?:pourquoi|comment|combien|est-ce|qu['’]est-ce)",
    "de": r"(?:warum|wieso|weshalb|woher|wohin)",
}


def respaced(text: str) -> str:
    return _SPACE_MISSING.sub(" ", _SPACE_BEFORE.sub("", text))


def missing_stop(sentence: str, language: str) -> str:
    """The mark that would end it, or nothing. A word or two is more likely a label than a sentence."""
    if not (uses_spaces(language) and _OPEN_END.search(sentence)) or len(sentence.split()) < _FEWEST_WORDS:
        return ""
    asks = _QUESTIONS.get(standard_language(language))
    return "?" if asks and regex.match(rf"{asks}\b", sentence, regex.IGNORECASE) else "."


def with_stop(translation: str, stop: str) -> str:
    return translation + stop if _OPEN_END.search(translation) else translation


def without_stop(translation: str) -> str:
    return regex.sub(r"(?<![.!?])\s?[.?。？]$", "", translation)
