"""Gives numbers, dates, file names and the like the form that they had in the source.

A tokenizer cuts them up, and which spaces it added can be told only from the source line.
"""

from collections.abc import Iterator

import regex

from jhu_robust.languages import standard_language
from jhu_robust.text.spans import FILE_NAME

_GAP = r"[ \xa0\u202f\u2009]"
_GROUPED = regex.compile(rf"(?<![\d.,])\d{{1,3}}(?:{_GAP}\d{{3}})+(?!\d)")
_IN_GROUPS = regex.compile(rf"(?<!\d[.,]?)\d{{1,3}}(?:(?:[.,] ?|{_GAP})\d{{3}})+(?!\d)")
_GROUP_WITH_COMMAS = ("en", "ja", "zh", "ko", "th", "he")

_PART = r"[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。，！？\"“”«»()\[\],;!?]"
_CANDIDATE = regex.compile(
    rf"""
      \p{{Hangul}}+ (?:\ \p{{Hangul}}+)*
    | (?i:https?|ftp)://\S*[\w/]
    | \d+ (?: (?:\ ?[:/]\ |\ [:/]) \d+ )+
    | (?: {_PART} | (?<=\d),(?=\d) )+
    """,
    regex.VERBOSE,
)
_TRIMMED = regex.compile(r"[-+−±~#@$€£¥]?\.?\w(?:.*\w)?[+#°\p{Sc}/]*", regex.S)
_IS_PLAIN = regex.compile(r"[\p{L}\p{M}\d--\p{Hangul}]+(?:-[\p{L}\p{M}\d]+)*", regex.V1)
_IS_NAME = regex.compile(rf"{FILE_NAME}|(?i:https?|ftp)://\S*", regex.VERBOSE)
_WORD_CHARACTER = regex.compile(
    r"[\p{L}\p{M}\d--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}]]", regex.V1
)
# Moses writes these as their plain counterparts.
_PLAIN_FORMS = str.maketrans("’‘´`–—", "''''--")


def with_source_literals(translation: str, source: str, target_language: str) -> str:
    """Changes only what the translation has taken over from the source, and only its spacing and case."""
    translation = _with_grouped_numbers(translation, source, standard_language(target_language))
    squeezed = _squeezed(translation)
    for literal in sorted(set(_literals(source)), key=lambda each: (len(each), each)):
        if _squeezed(literal) in squeezed:
            translation = _with_literal(translation, literal, source)
    return translation


def _with_grouped_numbers(translation: str, source: str, language: str) -> str:
    """Moses makes `12,500` or `12.500` of `12 500`, which in many languages is twelve and a half."""
    if not _GROUPED.search(source):
        return translation
    in_source: dict[str, list[str]] = {}
    for number in _IN_GROUPS.findall(source):
        in_source.setdefault(_digits(number), []).append(number)

    def mended(match: regex.Match[str]) -> str:
        # Where the source has both `12 500` and `12,500`, they are taken in order.
        forms = in_source.get(_digits(match[0]), [""])
        form = forms.pop(0) if len(forms) > 1 else forms[0]
        is_right = language in _GROUP_WITH_COMMAS and regex.fullmatch(r"[\d,]+", match[0])
        return form if _GROUPED.fullmatch(form) and not is_right else match[0]

    return _IN_GROUPS.sub(mended, translation)


def _literals(source: str) -> Iterator[str]:
    for candidate in _CANDIDATE.findall(source):
        core = None if _IS_PLAIN.fullmatch(candidate) else _TRIMMED.search(candidate)
        if core and not _IS_PLAIN.fullmatch(core[0]):
            yield core[0]


def _with_literal(translation: str, literal: str, source: str) -> str:
    places = [place for place, character in enumerate(translation) if not character.isspace()]
    squeezed, wanted = _squeezed(translation), _squeezed(literal)
    parts, done, found = [], 0, squeezed.find(wanted)
    while found >= 0:
        start, end = places[found], places[found + len(wanted) - 1] + 1
        written = translation[start:end]
        is_whole = not _runs_on(translation, start) and not _runs_on(translation, end)
        if is_whole and written not in source:
            parts += [
                translation[done:start],
                literal if _IS_NAME.fullmatch(literal) else _spaced_like(literal, written),
            ]
            done = end
        found = squeezed.find(wanted, found + (len(wanted) if is_whole else 1))
    return "".join([*parts, translation[done:]])


def _runs_on(text: str, place: int) -> bool:
    """Whether `place` is in the middle of a word."""
    return 0 < place < len(text) and all(map(_WORD_CHARACTER.match, text[place - 1 : place + 1]))


def _spaced_like(literal: str, written: str) -> str:
    characters = iter("".join(written.split()))
    return "".join(each if each.isspace() else next(characters) for each in literal)


def _squeezed(text: str) -> str:
    """Without spaces, and with one character for each character."""
    text = "".join(text.split()).translate(_PLAIN_FORMS)
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(each.lower()[0] for each in text)


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, number))
