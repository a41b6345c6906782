"""The signs that a translation has left out a clause or a quoted word."""

import regex

from jhu_robust.text.markers import MARK
from jhu_robust.text.spans import Found

_LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")
_SYLLABLE, _IDEOGRAPH = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]"), regex.compile(r"\p{Han}")
_LENGTHS = {"de": 1.15, "fr": 1.15, "es": 1.1, "it": 1.1, "pt": 1.1, "ar": 0.8, "he": 0.75}
"""Roughly how many letters a language needs for one of English."""
_FEWEST_LETTERS = 30
_FAR_TOO_SHORT, _RATHER_SHORT = 0.7, 0.85
"""Shares of the expected length."""

# The splitter has passed over these, as in `on Main St. Call us`, but the model may have stopped there.
_STRONG_BOUNDARY = regex.compile(r"""(?<=\w\w[.!?…]["”»)]?)\s+(?=\p{Lu})|(?<=\S)\s{2,}+(?=\S)""")
_WEAK_BOUNDARY = regex.compile(r"(?<=[,;:])\s+|(?<=[、，；])|(?<=\w)\s+(?=[-–—]\s)")
_LAST_WORD = regex.compile(r"(\w{1,40})\W{0,8}$", regex.REVERSE)
_SHORTEST_CLAUSE = 8
_QUOTATION = regex.compile(r"""(?<!\w)["“„«](?P<words>[^"“”„«»]*+)["”“»](?!\w)""")


def letters(text: str) -> int:
    """Gives a length that is comparable between scripts: a syllable counts twice, and an ideograph thrice."""
    count = len(_LETTER.findall(text))
    return (
        count if text.isascii() else count + len(_SYLLABLE.findall(text)) + 2 * len(_IDEOGRAPH.findall(text))
    )


def clauses(source: str, translation: str, language: str, target_language: str) -> list[str]:
    """Gives the source in two parts if its translation is too short, and otherwise nothing."""
    expected = letters(source) * _LENGTHS.get(target_language, 1) / _LENGTHS.get(language, 1)
    if expected < _FEWEST_LETTERS or (share := letters(translation) / expected) >= _RATHER_SHORT:
        return []
    inner = range(_SHORTEST_CLAUSE, len(source) - _SHORTEST_CLAUSE + 1)
    strong, weak = (
        [cut.end() for cut in pattern.finditer(source) if cut.end() in inner]
        for pattern in (_STRONG_BOUNDARY, _WEAK_BOUNDARY)
    )
    # A translation that ends in the same name or number as a clause of the source has stopped there.
    last = _last_word(translation, len(translation))
    cuts = [cut for cut in strong + weak if last and _last_word(source, cut) == last]
    if share < _FAR_TOO_SHORT:
        cuts = cuts or strong or weak
    if not cuts:
        return []
    cut = min(cuts, key=lambda cut: abs(cut - len(source) / 2))
    return [source[:cut].strip(), source[cut:].strip()]


def _last_word(text: str, end: int) -> str:
    found = _LAST_WORD.match(text, 0, end)
    return found[1] if found else ""


def quotations(source: str, translation: str) -> list[Found]:
    """Gives the quoted parts of the source if the model has lost the words of one, and otherwise nothing.

    The quotation is then empty, or has swallowed the end of the sentence, as in `Il a crié « et a fui »`.
    """
    ours = list(_QUOTATION.finditer(source))
    theirs = list(_QUOTATION.finditer(translation)) if ours else []
    if not ours or len(ours) != len(theirs) or any(MARK.search(each[0]) for each in ours):
        return []
    is_emptied = any(letters(old[0]) and not letters(new[0]) for old, new in zip(ours, theirs, strict=True))
    has_moved_to_the_end = letters(source[ours[-1].end() :]) and not letters(translation[theirs[-1].end() :])
    has_grown = len(theirs[-1]["words"].split()) > 2 * len(ours[-1]["words"].split())
    if not (is_emptied or (has_moved_to_the_end and has_grown)):
        return []
    return [Found(*each.span("words"), is_word=True) for each in ours if letters(each[0])]
