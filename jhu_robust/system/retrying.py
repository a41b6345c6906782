"""Further tries for the sentences whose translation is empty, loops or is no translation."""

from collections.abc import Callable, Mapping
from itertools import islice

import regex

from jhu_robust.system.translator import Translation
from jhu_robust.text.broken_output import is_copy, loops, units_of
from jhu_robust.text.splitting import halves, join_pieces

Ranked = list[Translation]

CANDIDATES = 4
_REPEATED = regex.compile(r"(.{1,200}?)\1{2,}+", regex.S)
_LONGEST_RATIO, _SPARE_CHARACTERS = 5, 40


def mended_translations(
    translated: Mapping[str, Ranked],
    offered: int,
    translate: Callable[[list[str], int], list[Ranked]],
    language: str,
) -> dict[str, Ranked]:
    """Further candidates are tried first, and then the two halves.

    `offered` is the number of candidates that each source has been asked for. `language` is the target's.
    """
    faulty = [source for source, ranked in translated.items() if _is_faulty(source, ranked[0].text)]
    wider = translate(faulty, CANDIDATES) if offered < CANDIDATES else [translated[each] for each in faulty]
    mended = {
        source: [best]
        for source, ranked in zip(faulty, wider, strict=True)
        if (best := next((each for each in ranked if not _is_faulty(source, each.text)), None))
    }
    # What is still copied may well be a name or a title.
    left = (source for source in faulty if source not in mended)
    in_halves = {source: halves(source) for source in left if is_broken(source, translated[source][0].text)}
    answers = iter(translate([half for own in in_halves.values() for half in own], 1))
    for source, own in in_halves.items():
        texts = [
            _usable(half, best.text) for half, (best,) in zip(own, islice(answers, len(own)), strict=True)
        ]
        mended[source] = [Translation(join_pieces(texts, language), translated[source][0].score)]
    return mended


def is_broken(source: str, translation: str) -> bool:
    given, written = units_of(source), units_of(translation)
    if not any(map(str.isalnum, translation)):
        return True
    is_far_longer = len(translation) > _LONGEST_RATIO * len(source) + _SPARE_CHARACTERS
    return loops(translation, written) and (is_far_longer or not loops(source, given))


def _is_faulty(source: str, translation: str) -> bool:
    return is_broken(source, translation) or is_copy(units_of(translation), units_of(source))


def _usable(source: str, translation: str) -> str:
    """A loop is cut down to one round. Where nothing is left, the source says more than a blank would."""
    if is_broken(source, translation):
        translation = _REPEATED.sub(r"\1", translation).strip()
    return source if is_broken(source, translation) else translation
