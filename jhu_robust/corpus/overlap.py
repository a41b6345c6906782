"""Finds the pairs that a corpus shares with held-out text, however either is typed."""

import unicodedata
from collections.abc import Iterable

import regex

from jhu_robust.corpus.hashing import stable_hash

# Unicode counts the apostrophe ʼ as a letter.
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}]+|ʼ")


class HeldOutText:
    """It holds a pair if it has either side, ignoring case, spaces and punctuation."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._sides: tuple[set[int], set[int]] = set(), set()
        for pair in pairs:
            for hashes, text in zip(self._sides, pair, strict=True):
                if text.strip():
                    hashes.add(stable_hash(_folded(text)))

    def __contains__(self, pair: tuple[str, str]) -> bool:
        return any(
            hashes and stable_hash(_folded(text)) in hashes
            for hashes, text in zip(self._sides, pair, strict=True)
        )


def _folded(text: str) -> str:
    """A line without words, such as an emoji, is known by its signs."""
    words = _NOT_OF_A_WORD.sub("", text) or "".join(text.split())
    # Case folding can undo a normal form, hence the second pass.
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", words).casefold())
