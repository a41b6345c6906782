"""Gives numbers, dates, file names and the like the form that they had in the source.

A tokenizer cuts them up, and which spaces it added can be told only from the source line.
"""

import re
from collections.abc import Iterator

import regex

from jhu_robust.text.markers import MARK
from jhu_robust.text.spans import FILE_NAME
from jhu_robust.text.stages.stage import Change, Piece, Stage

_GAP = r"[ \xa0\u202f\u2009]"
# A plain space joins digits only in groups of three. Moses turns any no-break space there into a stop.
_NUMBER = regex.compile(r"\d++(?:(?:[.,/\xa0\u202f\u2009]|(?<=(?<!\d)\d{1,3}) (?=\d{3}(?!\d)))\d++)++")
_DIGITS_APART = regex.compile(rf"\d{_GAP}\d")
_THOUSANDS = regex.compile(rf"\d{{1,3}}(?:{_GAP}\d{{3}})+(?:[.,]\d+)?")
_THOUSANDS_WITH_COMMAS = regex.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_GROUP_WITH_COMMAS = ("en", "ja", "zh", "ko", "th", "he")

_PART = r"[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。，！？\"“”«»()\[\],;!?]"
_CANDIDATE = regex.compile(
    rf"""
      \p{{Hangul}}+ (?:\ \p{{Hangul}}+)*
    | (?i:https?|ftp)://\S*[\w/]
    | \w{{0,80}}+ [(\[] \w{{1,20}}+ [)\]] \.\w{{2,5}}+
    | \d++ (?: ,[-–] | \ ?\p{{Sc}}\ (?:=\ )?\d+ )
    | \d+ (?: (?:\ ?[:/]\ |\ [:/]) \d+ )+
    | (?: {_PART} | (?<=\d),(?=\d) )+
    """,
    regex.VERBOSE,
)
_TRIMMED = regex.compile(r"(?:~/|\*(?=\.)|[-+−±~#@$€£¥°(])?\.?\w(?:.*\w)?(?:,[-–])?[+#°²³\p{Sc}/]*", regex.S)
_IS_PLAIN = regex.compile(r"[\p{L}\p{M}\d--\p{Hangul}]+(?:-[\p{L}\p{M}\d]+)*", regex.V1)
_IS_NAME = regex.compile(rf"{FILE_NAME}|(?i:https?|ftp)://\S*", regex.VERBOSE)
_WORD_CHARACTER = regex.compile(
    r"[\p{L}\p{M}\d--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}]]", regex.V1
)
# Text without any has only words, and punctuation that ends a word or a clause.
_MAY_HAVE_A_LITERAL = re.compile(r"[^\w\s.,!?-]|[\d_²³\uac00-\ud7af]|[.,!?-]\S")
# Moses writes these as their plain counterparts.
_PLAIN_FORMS = str.maketrans("’‘´`–—", "''''--")


class Literals(Stage):
    name = "literals"
    shapes_training = False

    def change(self, piece: Piece) -> Change | None:
        if not _MAY_HAVE_A_LITERAL.search(piece.text):
            return None
        return Change([piece], lambda answer: with_source_literals(answer, piece.text, self.target_language))


def with_source_literals(translation: str, source: str, target_language: str) -> str:
    """Changes only what the translation has taken over from the source, and only its spacing and case."""
    translation = _with_grouped_numbers(translation, source, target_language)
    literals = sorted(set(_literals(source)), key=lambda each: (len(each), each))
    squeezed = _squeezed(translation) if literals else ""
    for literal in literals:
        if squeezed.count(_squeezed(literal)) > translation.count(literal):
            translation = _with_literal(translation, literal, source)
    return translation


def _with_grouped_numbers(translation: str, source: str, language: str) -> str:
    """Moses makes `12,500` or `12.500` of `12 500`, which in many languages is twelve and a half."""
    if not _DIGITS_APART.search(source):
        return translation
    in_source, written = _by_digits(source), _by_digits(translation)

    def mended(match: regex.Match[str]) -> str:
        forms = in_source.get(_groups(match[0]), [match[0]])
        # If the source has both `12 500` and `12,500`, and both became the same, they are taken in order.
        if len(set(forms)) > 1 and len(set(written[_groups(match[0])])) > 1:
            return match[0]
        form = forms.pop(0) if len(forms) > 1 else forms[0]
        is_right = _THOUSANDS.fullmatch(form) and _THOUSANDS_WITH_COMMAS.fullmatch(match[0])
        if is_right and language in _GROUP_WITH_COMMAS and match[0].count(",") == len(form.split()) - 1:
            return match[0]
        return "".join(old if old.isspace() else new for old, new in zip(form, match[0], strict=True))

    return _NUMBER.sub(mended, translation)


def _by_digits(text: str) -> dict[tuple[str, ...], list[str]]:
    found: dict[tuple[str, ...], list[str]] = {}
    for number in _NUMBER.findall(text):
        found.setdefault(_groups(number), []).append(number)
    return found


def _literals(source: str) -> Iterator[str]:
    for candidate in _CANDIDATE.findall(source):
        is_plain = (candidate.isascii() and candidate.isalpha()) or _IS_PLAIN.fullmatch(candidate)
        core = None if is_plain else _TRIMMED.search(candidate)
        if core and not (_IS_PLAIN.fullmatch(core[0]) or MARK.search(core[0])):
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


def _groups(number: str) -> tuple[str, ...]:
    return tuple(regex.findall(r"\d+", number))
