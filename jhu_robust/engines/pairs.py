"""Token files as arrays of ids, cut into batches of similar length."""

import tempfile
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from pathlib import Path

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


class Sentences:
    """Ids, each sentence with its end token. They live on disk, so a corpus can be larger than memory."""

    def __init__(self, vocabulary: Mapping[str, int], folder: Path | None) -> None:
        self._vocabulary = vocabulary
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (lives as long as its memory map)
        self._lengths = array("i")
        self.unknown = 0

    def append(self, tokens: Sequence[str]) -> None:
        ids = array("i", map(self._vocabulary.get, tokens, repeat(UNKNOWN_ID)))
        ids.append(END_ID)
        self.unknown += ids.count(UNKNOWN_ID)
        self._file.write(ids)
        self._lengths.append(len(ids))

    def close(self) -> None:
        with self._file:
            self._file.flush()
            self.lengths = np.asarray(self._lengths)
            self._starts = np.cumsum(self.lengths, dtype=np.int64) - self.lengths
            self._ids = np.memmap(self._file, np.int32, "r") if self._lengths else np.empty(0, np.int32)

    def padded(self, rows: Rows) -> Ids:
        lengths = self.lengths[rows, None]
        positions = np.arange(lengths.max())
        ids = self._ids[self._starts[rows, None] + np.minimum(positions, lengths - 1)]
        return np.where(positions < lengths, ids, PAD_ID).astype(np.int64)


class Pairs:
    def __init__(
        self,
        pairs: Iterable[TokenPair],
        vocabularies: Iterable[Mapping[str, int]],
        max_length: int,
        folder: Path | None = None,
    ) -> None:
        self.source, self.target = (Sentences(vocabulary, folder) for vocabulary in vocabularies)
        self.left_out = 0
        for source, target in pairs:
            if 0 < len(source) <= max_length and 0 < len(target) <= max_length:
                self.source.append(source)
                self.target.append(target)
            else:
                self.left_out += 1
        self.source.close()
        self.target.close()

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
        buckets = (order[spans == span] for span in np.unique(spans))
        return _shuffled([rows for bucket in buckets for rows in self._cut(bucket, longer, tokens)], random)

    def _cut(self, order: Rows, longer: NDArray[np.int32], tokens: int) -> list[Rows]:
        return np.split(order, _cuts(longer[order].tolist(), self.target.lengths[order].tolist(), tokens))


def _shuffled(batches: list[Rows], random: np.random.Generator | None) -> list[Rows]:
    return [batches[index] for index in random.permutation(len(batches))] if random else batches


def _cuts(longer_sides: list[int], target_lengths: list[int], tokens: int) -> list[int]:
    cuts, start, filled, widest = [], 0, 0, 0
    for index, (longer, target) in enumerate(zip(longer_sides, target_lengths, strict=True)):
        padded = max(widest, longer) * (index - start + 1)
        if index > start and (filled + target > tokens or padded > _PADDED_TOKENS_PER_TARGET_TOKEN * tokens):
            cuts.append(index)
            start, filled, widest = index, 0, 0
        filled, widest = filled + target, max(widest, longer)
    return cuts
