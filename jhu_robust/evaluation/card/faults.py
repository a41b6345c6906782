"""Finds the outputs that are broken, whatever their score."""

from collections.abc import Sequence

from jhu_robust.text.spans import without_spans
from jhu_robust.text.stages.retry import is_copy, loops, units_of


def find_faults(
    sources: Sequence[str], references: Sequence[str], outputs: Sequence[str]
) -> dict[str, list[int]]:
    """Gives the places of the outputs with each fault. What the source or the reference does too is none."""
    found: dict[str, list[int]] = {"empty": [], "looping": [], "untranslated": []}
    for place, texts in enumerate(zip(sources, references, outputs, strict=True)):
        source, reference, output = (units_of(without_spans(text)) for text in texts)
        *given, written = map(loops, texts, (source, reference, output))
        found["empty"] += [place] * bool(source and reference and not output)
        found["looping"] += [place] * (written and not any(given))
        found["untranslated"] += [place] * (is_copy(output, source) and not is_copy(reference, source))
    return found
