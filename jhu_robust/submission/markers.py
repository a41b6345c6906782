"""Traces of text processing that must not reach a reader."""

import re
from collections.abc import Iterator

_MARKERS = {
    re.compile("@@"): "a BPE marker",
    re.compile("▁"): "a SentencePiece marker",
    re.compile("<0x[0-9A-Fa-f]{2}>"): "an undecoded byte piece",
    re.compile("<unk>|</?s>|<pad>"): "a reserved token",
    re.compile("@-@"): "a Moses hyphen marker",
    re.compile("&(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);"): "escaping that was doubled or not undone",
}


def leftover_markers(translation: str, source: str) -> Iterator[str]:
    """Describe each marker in `translation`, except those that the writer of `source` typed too."""
    for pattern, description in _MARKERS.items():
        for marker in dict.fromkeys(pattern.findall(translation)):
            if marker not in source:
                yield f"'{marker}' is {description}"
