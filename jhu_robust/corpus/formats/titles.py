"""What the title of a column, or the key of a record, says about its text."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from jhu_robust.corpus.declared_languages import (
    WIDESPREAD,
    Variety,
    coded_variety,
    is_script,
    named_variety,
    same_language,
)
from jhu_robust.languages import Pair

Kind = Literal["text", "id", "source language", "target language", "pair", "language", "unknown"]

# In each list, an earlier word outranks a later one.
SOURCE_WORDS = (
    *("source", "src", "original", "input", "msgid"),
    *("quelle", "quelltext", "ausgangstext", "origen", "originale", "原文", "원문"),
)
REFERENCE_WORDS = (
    *("target", "tgt", "trg", "reference", "references", "ref", "refs", "msgstr"),
    *("cible", "référence", "ziel", "zieltext", "referenz", "destino"),
)
TRANSLATION_WORDS = (
    *("translation", "translations", "translated", "output"),
    *("traduction", "übersetzung", "traducción", "traduzione", "訳文", "翻訳", "译文", "번역"),
)
"""Beside a reference, these name a system's translation. Alone they name the reference."""
SYSTEM_WORDS = ("mt", "machine", "system", "candidate")
"""These name a system's translation where their column holds sentences, and not the system's name."""
HYPOTHESIS_WORDS = ("hypothesis", "hyp", "prediction", "pred", *SYSTEM_WORDS)
_ROLE_WORDS = (*HYPOTHESIS_WORDS, *SOURCE_WORDS, *REFERENCE_WORDS, *TRANSLATION_WORDS)
_TEXT_WORD = re.compile(
    r"(?:text[eo]?|sentence|segment|word|phrase|string|utterance|content|doc|document|body|message|post|tweet"
    r"|comment(?:aire)?)s?|sent|seg|col|column|side|version|value|langue|satz"
)
_LANGUAGE = r"(?:lang|language|locale|lng) ?(?:code|id)?"
_HOLDER = r"(?:(?:meta|metadata|info) )?"
_KINDS: dict[Kind, re.Pattern[str]] = {
    "source language": re.compile(
        rf"{_HOLDER}(?:(?:src|source|from|input) ?{_LANGUAGE}|{_LANGUAGE} (?:src|source|from|1))"
    ),
    "target language": re.compile(
        rf"{_HOLDER}(?:(?:tgt|trg|target|to|output) ?{_LANGUAGE}|{_LANGUAGE} (?:tgt|trg|target|to|2))"
    ),
    "pair": re.compile(rf"{_HOLDER}(?:lp|(?:lang|language)? ?pair|direction|langs|languages)"),
    "language": re.compile(rf"{_HOLDER}{_LANGUAGE}"),
}
_SIDES_OF_CODES: dict[Kind, tuple[str, ...]] = {
    "source language": (*SOURCE_WORDS, "from", "sl"),
    "target language": (*REFERENCE_WORDS, *TRANSLATION_WORDS, "to", "tl"),
}
_ID = re.compile(
    r"(?:\w+ )*(?:id|ids|idx|index|uid|uuid|number)|key|n|no|nr|num|line|row|unnamed \d+"
    r"|identifiant|identifier|author|user ?(?:name)?|date|timestamp|subreddit|"
)
_NUMBERED = re.compile(r"\d{1,2}|[a-d]|alt|alternative|alternate")
_JOINED = re.compile(r"^([a-z]{2})(?=text$|sentence$)")
_WORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|[\p{Lo}\p{Lm}\p{M}]+|\d+")
_MOST_WORDS, _MOST_CHARACTERS = 6, 60


class Title(NamedTuple):
    kind: Kind = "unknown"
    language: str = ""
    role: str = ""
    """The word that gives its role, such as `src`."""
    is_plain: bool = False
    """Whether every word of it is understood. `text_en` is plain, and `en_corrected` is not."""
    is_numbered: bool = False
    says_text: bool = False


@lru_cache(4096)
def read_title(text: str, pair: Pair, holds_ids: bool = False) -> Title:
    """`holds_ids` tells whether `id` is a row's number, in a pair where it could be Indonesian."""
    words = _words(text)
    if len(text) > _MOST_CHARACTERS or len(words) > _MOST_WORDS or regex.search(r"\p{STerm}\s*$", text):
        return Title("id" if words in (["no"], ["nr"]) else "unknown")
    for kind, pattern in _KINDS.items():
        if pattern.fullmatch(" ".join(words)):
            return Title(kind, is_plain=True)
    if _ID.fullmatch(" ".join(words)) and (holds_ids or not (words and _is_of(pair, words[-1]))):
        return Title("id", is_plain=True)
    # `mt` is also Maltese.
    roles = [word for word in _ROLE_WORDS if word in words and not (word == "mt" and _is_of(pair, word))]
    role = next(iter(roles), "")
    rest = [word for word in words if word not in roles and not _TEXT_WORD.fullmatch(word)]
    says_text = any(map(_TEXT_WORD.fullmatch, words))
    is_numbered = len(words) > 1 and bool(rest and _NUMBERED.fullmatch(rest[-1]))
    rest = rest[:-1] if is_numbered else rest
    if not rest:
        return Title("text", "", role, True, is_numbered, says_text)
    # Beside a role, a language's whole name leaves no doubt, however rare the language is.
    is_named = bool(role and named_variety(" ".join(rest), "en"))
    if (variety := _variety(rest)) and (
        is_named or variety.language in WIDESPREAD or _is_of(pair, variety.language)
    ):
        return Title("text", variety.code, role, True, is_numbered, says_text)
    parts = (rest[start:end] for start in range(len(rest)) for end in range(len(rest), start, -1))
    named = [each for each in map(_variety, parts) if each and _is_of(pair, each.language)]
    if len({each.language for each in named}) == 1:
        return Title("text", named[0].code, role, False, is_numbered, says_text)
    return Title()


def side_of_codes(text: str) -> Kind | None:
    """Whose language a field states, given that it holds nothing but language codes."""
    words = _words(text)
    return next((kind for kind, own in _SIDES_OF_CODES.items() if set(own) & set(words)), None)


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(_JOINED.sub(r"\1 ", text[: _MOST_CHARACTERS + 1]))]


def _variety(words: list[str]) -> Variety | None:
    is_code = all(re.fullmatch(r"[a-z]{2}|\d{3}", word) or is_script(word) for word in words[1:])
    return (coded_variety("_".join(words)) if is_code else None) or named_variety(" ".join(words))


def _is_of(pair: Pair, language: str) -> bool:
    return len(language) <= 3 and any(same_language(language, each) for each in pair)
