"""Token files as arrays of ids, cut into batches of similar length."""

import math
import tempfile
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jhu_robust.engines.jobs import CorpusStatistics
from jhu_robust.engines.streaming import BEGIN, END, PAD, RESERVED, UNKNOWN, TokenPair

PAD_ID, UNKNOWN_ID, BEGIN_ID, END_ID = map(RESERVED.index, (PAD, UNKNOWN, BEGIN, END))

Rows = NDArray[np.int64]
Ids = NDArray[np.int64]

# Bounds a batch's memory where sources are far longer than their targets.
_PADDED_TOKENS_PER_TARGET_TOKEN = 3
# Lengths are sorted as if each were off by up to this much, as a logarithm. Batches of one length
# each gave a tenth more perplexity after the same tokens, and padding costs only inside attention.
_LENGTH_BLUR = 0.5
_EVENED_BATCHES = 4
_COUNTED_TOKENS = 3_000_000


class Sentences(NamedTuple):
    """Ids, each sentence with its end token."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]
    unknown: int

    def padded(self, rows: Rows) -> Ids:
        lengths = self.lengths[rows, None]
        positions = np.arange(lengths.max())
        ids = self.ids[self.starts[rows, None] + np.minimum(positions, lengths - 1)]
        return np.where(positions < lengths, ids, PAD_ID).astype(np.int64)

    def joined(self, rows: Rows) -> Ids:
        """Gives the ids of these sentences, one after another."""
        places = np.repeat(self.starts[rows], self.lengths[rows]) + self.positions(rows)
        return np.asarray(self.ids[places], np.int64)

    def positions(self, rows: Rows) -> Ids:
        """Gives the place of each of the `joined` ids in its sentence."""
        lengths = self.lengths[rows]
        starts: Ids = np.repeat(lengths.cumsum() - lengths, lengths)
        return np.arange(len(starts)) - starts


class _Collected:
    """Sentences as they are read. Their ids live on disk, so a corpus can be larger than memory."""

    def __init__(self, vocabulary: Mapping[str, int], folder: Path | None) -> None:
        self._vocabulary = vocabulary
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (lives as long as its memory map)
        self._lengths = array("i")
        self._unknown = 0

    def append(self, tokens: Sequence[str]) -> None:
        ids = _ids(tokens, self._vocabulary)
        self._unknown += ids.count(UNKNOWN_ID)
        self._file.write(ids)
        self._lengths.append(len(ids))

    def finished(self) -> Sentences:
        with self._file:
            self._file.flush()
            ids = np.memmap(self._file, np.int32, "r") if self._lengths else np.empty(0, np.int32)
        lengths = np.asarray(self._lengths)
        return Sentences(ids, np.cumsum(lengths, dtype=np.int64) - lengths, lengths, self._unknown)


class Pairs:
    is_a_part = False
    """Whether it is one of many parts of an epoch, each of which would otherwise end in small batches."""

    def __init__(
        self,
        pairs: Iterable[TokenPair],
        vocabularies: Iterable[Mapping[str, int]],
        max_length: int,
        folder: Path | None = None,
    ) -> None:
        sources, targets = (_Collected(vocabulary, folder) for vocabulary in vocabularies)
        self.left_out = 0
        for source, target in pairs:
            if _fits(source, target, max_length):
                sources.append(source)
                targets.append(target)
            else:
                self.left_out += 1
        self.source, self.target = sources.finished(), targets.finished()

    def __len__(self) -> int:
        return len(self.source.lengths)

    def padded(self, rows: Rows) -> tuple[Ids, Ids, Ids]:
        """The source, the decoder's input and the labels, which are that input one position earlier."""
        labels = self.target.padded(rows)
        target = np.roll(labels, 1, axis=1)
        target[:, 0] = BEGIN_ID
        target[labels == PAD_ID] = PAD_ID
        return self.source.padded(rows), target, labels

    def target_tokens(self, batches: Iterable[Rows]) -> int:
        return sum(int(self.target.lengths[rows].sum()) for rows in batches)

    def some_rows(self, tokens: int) -> Rows:
        """Gives pairs from all over the text, with about so many target tokens if it has them."""
        wanted = math.ceil(tokens / self.target.lengths.mean())
        return np.sort(np.random.default_rng(0).choice(len(self), min(wanted, len(self)), replace=False))

    @cached_property
    def target_counts(self) -> Ids:
        """How often each id stands in a sample of the targets. The last one is the highest that does."""
        return np.bincount(self.target.joined(self.some_rows(_COUNTED_TOKENS)))

    def statistics(self) -> CorpusStatistics:
        source, target = self.source.lengths, self.target.lengths
        ratios = target / source
        return CorpusStatistics(
            num_sents=len(self),
            num_discarded=self.left_out,
            num_tokens_source=int(source.sum()),
            num_tokens_target=int(target.sum()),
            num_unks_source=self.source.unknown,
            num_unks_target=self.target.unknown,
            max_observed_len_source=int(source.max()),
            max_observed_len_target=int(target.max()),
            length_ratio_mean=float(ratios.mean()),
            length_ratio_std=float(ratios.std()),
        )

    def plan_batches(self, tokens: int, random: np.random.Generator | None = None) -> list[Rows]:
        """Every pair once. With `random`, a batch has a range of lengths, and the batches are shuffled."""
        longer = np.maximum(self.source.lengths, self.target.lengths)
        blur = random.uniform(-_LENGTH_BLUR, _LENGTH_BLUR, len(self)) if random else 0
        order = np.argsort(np.log(longer) + blur, kind="stable")
        return _shuffled(self._cut(order, longer, tokens), random)

    def losses(self, tokens: int, of_batch: Callable[[Rows], Sequence[float]]) -> NDArray[np.float64]:
        """Gathers each pair's loss from batches of so many tokens."""
        losses = np.zeros(len(self))
        for rows in self.plan_batches(tokens):
            losses[rows] = of_batch(rows)
        return losses

    def plan_buckets(self, tokens: int, width: int, random: np.random.Generator) -> list[Rows]:
        """As in stock Sockeye: the pairs of a batch have their longer sides in one span of lengths."""
        longer = np.maximum(self.source.lengths, self.target.lengths)
        order = random.permutation(len(self))
        spans = (longer[order] - 1) // width
        buckets = [order[spans == span] for span in np.unique(spans)]
        if self.is_a_part:
            # The rest of each bucket shares a batch with the next one.
            buckets = [np.concatenate(buckets)]
        return _shuffled([rows for bucket in buckets for rows in self._cut(bucket, longer, tokens)], random)

    def _cut(self, order: Rows, longer: NDArray[np.int32], tokens: int) -> list[Rows]:
        sides, targets = longer[order].tolist(), self.target.lengths[order].tolist()
        cuts = _cuts(sides, targets, tokens)
        return np.split(order, _evened(cuts, sides, targets, tokens) if self.is_a_part else cuts)


class StoredPairs(Pairs):
    """The pairs of some files of `store_ids`, in memory."""

    def __init__(self, files: Iterable[Path]) -> None:
        stored = [np.fromfile(file, np.int32) for file in files]
        self.left_out = sum(int(each[0]) for each in stored)
        ids = np.concatenate([each[1:] for each in stored])
        ends = np.flatnonzero(ids == END_ID) + 1
        lengths = np.diff(ends, prepend=0).astype(np.int32)
        sides_of_unknown = np.searchsorted(ends, np.flatnonzero(ids == UNKNOWN_ID), "right") % 2
        self.source, self.target = (
            Sentences(ids, (ends - lengths)[side::2], lengths[side::2], int((sides_of_unknown == side).sum()))
            for side in (0, 1)
        )


def store_ids(
    file: Path, pairs: Iterable[TokenPair], vocabularies: Sequence[Mapping[str, int]], max_length: int
) -> None:
    """Writes the number of pairs that are left out, and then each other pair's source and target."""
    ids = array("i", [0])
    for source, target in pairs:
        if _fits(source, target, max_length):
            ids += _ids(source, vocabularies[0]) + _ids(target, vocabularies[1])
        else:
            ids[0] += 1
    file.write_bytes(ids)


def _fits(source: Sequence[str], target: Sequence[str], max_length: int) -> bool:
    return 0 < len(source) <= max_length and 0 < len(target) <= max_length


def _ids(tokens: Sequence[str], vocabulary: Mapping[str, int]) -> "array[int]":
    return array("i", [*map(vocabulary.get, tokens, repeat(UNKNOWN_ID)), END_ID])


def _shuffled(batches: list[Rows], random: np.random.Generator | None) -> list[Rows]:
    return [batches[index] for index in random.permutation(len(batches))] if random else batches


def _evened(cuts: list[int], longer_sides: list[int], target_lengths: list[int], tokens: int) -> list[int]:
    """Fills the last few batches evenly, by the lowest limit with which they still hold their pairs."""
    kept = cuts[: 1 - _EVENED_BATCHES]
    start = kept[-1] if kept else 0

    def of_the_rest(limit: int) -> list[int]:
        return [start + cut for cut in _cuts(longer_sides[start:], target_lengths[start:], limit)]

    lowest = bisect_left(range(tokens), True, key=lambda limit: len(kept + of_the_rest(limit)) <= len(cuts))
    return kept + of_the_rest(lowest)


def _cuts(longer_sides: list[int], target_lengths: list[int], tokens: int) -> list[int]:
    cuts, start, filled, widest = [], 0, 0, 0
    for index, (longer, target) in enumerate(zip(longer_sides, target_lengths, strict=True)):
        padded = max(widest, longer) * (index - start + 1)
        if index > start and (filled + target > tokens or padded > _PADDED_TOKENS_PER_TARGET_TOKEN * tokens):
            cuts.append(index)
            start, filled, widest = index, 0, 0
        filled, widest = filled + target, max(widest, longer)
    return cuts
