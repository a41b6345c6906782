"""Dropping training pairs that would harm a model or flatter its scores."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import regex
from pydantic import Field

from jhu_robust.corpus.sampling import stable_hash
from jhu_robust.corpus.stored import SIDES, stored_pairs
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair, uses_spaces
from jhu_robust.limits import LARGEST_COUNT, LARGEST_NUMBER
from jhu_robust.settings import Settings

# Scripts written without spaces, and about how many of their characters stand for one English word.
_CHARACTERS_PER_WORD = {
    re.compile("[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]+"): 2,
    re.compile("[\u0e00-\u109f\u1780-\u17ff]+"): 5,
}
# So that a run of junk without spaces is not one short word.
_LONGEST_WORD = 25
# Added to both lengths, so that "Thanks" may be "Je vous remercie beaucoup".
_RATIO_SMOOTHING = 2

# Unicode counts the apostrophe ʼ as a letter.
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}]+|ʼ")

_LINES_EXAMINED = 10_000


class CleaningSettings(Settings):
    """The rules by which training pairs are dropped. `null` or `false` switches a rule off."""

    drop_empty: bool = True
    """Drop a pair if either side is blank."""
    max_length: int | None = Field(default=250, ge=1, le=LARGEST_COUNT)
    """Drop a pair if either side is longer than this. Unit: words."""
    max_ratio: float | None = Field(default=3.0, ge=1, le=LARGEST_NUMBER)
    """Drop a pair if one side is more than this many times as long as the other. Unit: ratio."""
    drop_duplicates: bool = True
    """Keep only the first of several equal pairs."""
    drop_overlap: bool = True
    """Drop a pair that shares either side with a validation or test set, ignoring case and punctuation."""


class Cleaner:
    """Filters pairs and counts each dropped one under the first rule that it breaks.

    Counts, and the memory of what was seen, carry over from one call of `filter` to the next.
    """

    def __init__(
        self, settings: CleaningSettings, pair: Pair, held_out: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.counts = dict.fromkeys(("read", "kept", "empty", "too_long", "ratio", "duplicate", "overlap"), 0)
        self._settings = settings
        self._spaced = uses_spaces(pair.source), uses_spaces(pair.target)
        self._seen: set[int] = set()
        self._held_out = HeldOutText(held_out if settings.drop_overlap else ())

    def filter(self, pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Gives the (source, target) pairs that break no rule, in their order."""
        for source, target in pairs:
            verdict = self._verdict(source, target)
            self.counts["read"] += 1
            self.counts[verdict] += 1
            if verdict == "kept":
                yield source, target

    def _verdict(self, source: str, target: str) -> str:
        settings = self._settings
        shorter, longer = sorted((_words(source, self._spaced[0]), _words(target, self._spaced[1])))
        if settings.drop_empty and shorter == 0:
            return "empty"
        if settings.max_length and longer > settings.max_length:
            return "too_long"
        if settings.max_ratio and longer + _RATIO_SMOOTHING > settings.max_ratio * (
            shorter + _RATIO_SMOOTHING
        ):
            return "ratio"
        if (source, target) in self._held_out:
            return "overlap"
        if settings.drop_duplicates:
            fingerprint = stable_hash(source, target)
            if fingerprint in self._seen:
                return "duplicate"
            self._seen.add(fingerprint)
        return "kept"


def _words(text: str, spaced: bool) -> float:
    count = 0.0
    if not spaced:
        for script, characters_per_word in _CHARACTERS_PER_WORD.items():
            rest, runs = script.subn(" ", text)
            count += (len(text) - len(rest) + runs) / characters_per_word
            text = rest
    return count + max(len(text.split()), len(text.strip()) // _LONGEST_WORD)


class HeldOutText:
    """A pair is in held-out text if either of its sides is, ignoring case, spaces and punctuation."""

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


def is_decomposed(lines: Iterable[str]) -> bool:
    """Whether an editor saved each accent as a character of its own.

    A corpus with both spellings was published so, and is left as it is.
    """
    text = "\n".join(islice(lines, _LINES_EXAMINED))
    return unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text)


def composed_pairs(corpus: Path) -> Iterator[tuple[str, str]]:
    if not any(is_decomposed(stored_lines(corpus / side)) for side in SIDES):
        return stored_pairs(corpus)
    compose = unicodedata.normalize
    return ((compose("NFC", source), compose("NFC", target)) for source, target in stored_pairs(corpus))
