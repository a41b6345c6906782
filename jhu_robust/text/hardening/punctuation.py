"""Careless punctuation. A model that has seen only whole sentences tends to run on where one has no stop."""

from collections.abc import Mapping

import regex

from jhu_robust.languages import standard_language, uses_spaces
from jhu_robust.text.hardening.words import frequency
from jhu_robust.text.markers import PLACEHOLDER

_SPACE_BEFORE = regex.compile(r"(?<=[\p{L})]) +(?=\.(?:$|\s\p{Lu})|\)(?:\s|$)|,[\s\p{L}])|(?<=\() +(?=\p{L})")
_AFTER_A_COMMA = regex.compile(r"(?<=\p{L}{2},)(?=\p{L}{2}|I\b)")
_AFTER_A_STOP = regex.compile(r"(?<=(?:^|\s)\p{Ll}{2,30}[.!?])\p{Lu}\p{Ll}++(?![.(]\w)")
_STARTS_SENTENCES = 1e-3
"""Only so frequent a word shows that `done.They` is no name in a program."""
_OPEN_END = regex.compile(rf"[\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}\d{PLACEHOLDER}]\s?[)\"”»]?$")
_OWN_STOP = regex.compile(r"(?:\b(?:etc|usw)|\b\p{L}\.-?\p{L})\.$")
_FEWEST_WORDS = 3
_AUXILIARIES = "am|is|are|was|were|do|does|did|can|could|should|would|will|has|have"
_QUESTIONS = {
    "en": rf"(?:why|how|what|who|where|when|which)(?: the \w+| many \w+| much)? (?:{_AUXILIARIES}|come|about)"
    rf"|(?:{_AUXILIARIES}) (?:i|you|he|she|we|they|there|anyone|anybody|someone)"
    r"|(?:is|does) (?:it|this|that)",
    "fr": r"pourquoi|comment|combien|est-ce|qu['’]est-ce",
    "de": r"warum|wieso|weshalb|woher|wohin",
}


def respaced(text: str, frequencies: Mapping[str, float]) -> str:
    def apart(word: regex.Match[str]) -> str:
        return f" {word[0]}" if frequency(word[0], frequencies) >= _STARTS_SENTENCES else word[0]

    return _AFTER_A_STOP.sub(apart, _AFTER_A_COMMA.sub(" ", _SPACE_BEFORE.sub("", text)))


def missing_stop(sentence: str, language: str) -> str:
    """The mark that would end it, or nothing. A word or two is more likely a label than a sentence."""
    if not (uses_spaces(language) and _OPEN_END.search(sentence)) or len(sentence.split()) < _FEWEST_WORDS:
        return ""
    asks = _QUESTIONS.get(standard_language(language))
    return "?" if asks and regex.match(rf"(?:{asks})\b", sentence, regex.IGNORECASE) else "."


def with_stop(translation: str, stop: str) -> str:
    return translation + stop if _OPEN_END.search(translation) else translation


def without_stop(translation: str) -> str:
    return (
        translation
        if _OWN_STOP.search(translation)
        else regex.sub(r"(?<![.!?])\s?[.?。？]$", "", translation)
    )
