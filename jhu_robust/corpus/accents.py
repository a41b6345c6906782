"""Text that an editor saved with each accent as a character of its own."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from jhu_robust.corpus.stored import SIDES, stored_pairs
from jhu_robust.files import stored_lines

_LINES_EXAMINED = 10_000


def is_decomposed(lines: Iterable[str]) -> bool:
    """Throughout. A corpus with both spellings was published so, and is left as it is."""
    text = "\n".join(islice(lines, _LINES_EXAMINED))
    return unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text)


def composed_pairs(corpus: Path) -> Iterator[tuple[str, str]]:
    if not any(is_decomposed(stored_lines(corpus / side)) for side in SIDES):
        return stored_pairs(corpus)
    compose = unicodedata.normalize
    return ((compose("NFC", source), compose("NFC", target)) for source, target in stored_pairs(corpus))
