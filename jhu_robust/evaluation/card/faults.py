"""Outputs that are broken, whatever their score."""

from collections.abc import Sequence

import regex

from jhu_robust.results.card import Faults
from jhu_robust.text.placeholders import hide

# Words, and in scripts without spaces, characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNIT = regex.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
# Whatever it is made of: a syllable within one word, punctuation, digits or a long phrase.
_REPETITION = regex.compile(r"(.{1,80}?)\1{2,}+")
_SHORTEST_REPETITION = 20
_LONGEST_LOOP = 10
_FEWEST_UNITS_TO_JUDGE = 4
_COPIED_SHARE = 0.8


def count_faults(sources: Sequence[str], references: Sequence[str], outputs: Sequence[str]) -> Faults:
    """What the source or the reference does too is no fault."""
    counts = Faults(empty=0, looping=0, untranslated=0)
    for texts in zip(sources, references, outputs, strict=True):
        source, reference, output = (_UNIT.findall(hide(text).text.casefold()) for text in texts)
        counts["empty"] += bool(source and reference and not output)
        *given, written = map(_loops, texts, (source, reference, output))
        counts["looping"] += written and not any(given)
        counts["untranslated"] += _is_copy(output, source) and not _is_copy(reference, source)
    return counts


def _loops(text: str, units: list[str]) -> bool:
    """One unit four times in a row, a phrase three times, or any long run of the same characters."""
    if any(len(run[0]) >= _SHORTEST_REPETITION for run in _REPETITION.finditer("".join(text.split()))):
        return True
    for length in range(1, _LONGEST_LOOP + 1):
        run = 0
        for earlier, later in zip(units, units[length:], strict=False):
            run = run + 1 if earlier == later else 0
            if run >= max(3, 2 * length):
                return True
    return False


def _is_copy(units: list[str], source: list[str]) -> bool:
    known = set(source)
    return len(units) >= _FEWEST_UNITS_TO_JUDGE and sum(u in known for u in units) >= _COPIED_SHARE * len(
        units
    )
