"""Outputs that are broken, whatever their score."""

from collections.abc import Sequence

from jhu_robust.results.card import Faults
from jhu_robust.text.broken_output import is_copy, loops, units_of
from jhu_robust.text.placeholders import hide


def count_faults(sources: Sequence[str], references: Sequence[str], outputs: Sequence[str]) -> Faults:
    """What the source or the reference does too is no fault."""
    counts = Faults(empty=0, looping=0, untranslated=0)
    for texts in zip(sources, references, outputs, strict=True):
        source, reference, output = (units_of(hide(text).text) for text in texts)
        counts["empty"] += bool(source and reference and not output)
        *given, written = map(loops, texts, (source, reference, output))
        counts["looping"] += written and not any(given)
        counts["untranslated"] += is_copy(output, source) and not is_copy(reference, source)
    return counts
