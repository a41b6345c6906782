"""Terms in the source, for a model that was trained to follow them (Dinu et al. 2019).

With brackets for the three markers, `the storage is full` becomes `the[ storage| Speicher] is full`. Dinu et
al. mark the words with source factors. Markers are ordinary tokens, so every decoder can run the model.
"""

import re
from collections.abc import Iterable

from jhu_robust.languages import Pair, uses_spaces
from jhu_robust.text.markers import TERM_END, TERM_MIDDLE, TERM_START

INLINE_TERM = re.compile(f"{TERM_START}([^{TERM_MIDDLE}]*){TERM_MIDDLE}([^{TERM_END}]*){TERM_END}")
"""Its groups are the source words and the target term."""


def with_inline_terms(text: str, terms: Iterable[tuple[int, int, str]], pair: Pair) -> str:
    """Writes each target term after the words from its start to its end.

    The spaces stand inside the markers, so that both sides get the subwords that they have in running text.
    """
    gap, target_gap = (" " * uses_spaces(language) for language in pair)
    parts, done = [], 0
    for start, end, target in terms:
        parts += [text[done:start].removesuffix(gap), TERM_START, gap, text[start:end]]
        parts += [TERM_MIDDLE, target_gap, target, TERM_END]
        done = end
    return "".join([*parts, text[done:]])


def without_inline_terms(text: str) -> str:
    return INLINE_TERM.sub(r"\1", text).lstrip() if TERM_START in text else text
