"""The order of an epoch's pairs. Any stretch of it can be read without those before it."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jhu_robust.corpus.stored import SIDES, TARGET
from jhu_robust.engines.jobs import Part

_BLOCK_BYTES = 2**24
_ROUNDS = 6


class Row(NamedTuple):
    corpus: int
    line: int


class Shuffled:
    """Stored corpora, of which an epoch holds each pair as often as its corpus's weight says.

    With a weight of 2.25, every pair comes twice, and a quarter of them, drawn anew in each epoch, once more.
    """

    def __init__(
        self, corpora: Sequence[Path], weights: Sequence[float], seed: int | None, scratch: Path
    ) -> None:
        """Without a seed, the pairs keep their order."""
        self._seed, self.keeps_its_order = seed, seed is None
        self._files = [
            [_Lines(corpus / side, scratch / f"{number}.{side}.starts") for side in SIDES]
            for number, corpus in enumerate(corpora)
        ]
        self.sizes = [len(source) for source, _ in self._files]
        # The rounding keeps 0.1 times 30 from becoming 4.
        counts = [math.ceil(round(size * own, 6)) for size, own in zip(self.sizes, weights, strict=True)]
        self._starts = np.cumsum([0, *counts])
        self.pairs = sum(counts)
        """The size of an epoch."""
        targets = ((corpus / TARGET).stat().st_size for corpus in corpora)
        self.target_bytes = sum(size * own for size, own in zip(targets, weights, strict=True))
        """The bytes of an epoch's targets."""

    def rows(self, part: Part) -> list[Row]:
        places = self._permuted(np.arange(part.start, part.end), self.pairs, part.epoch, 0)
        corpora = np.searchsorted(self._starts, places, "right") - 1
        lines = places - self._starts[corpora]
        for number in set(corpora.tolist()):
            own, size = corpora == number, self.sizes[number]
            lines[own] = self._permuted(lines[own] % size, size, part.epoch, 1 + number)
        return list(map(Row, corpora.tolist(), lines.tolist()))

    def pair(self, row: Row) -> tuple[str, str]:
        source, target = self._files[row.corpus]
        return source[row.line], target[row.line]

    def _permuted(self, numbers: NDArray[np.int64], size: int, *purpose: int) -> NDArray[np.int64]:
        """Gives where a random permutation of `range(size)` takes these numbers, without listing it.

        A Feistel network permutes all numbers of so many bits, and is repeated on those that are too large.
        """
        if self._seed is None:
            return numbers
        keys = np.random.SeedSequence([self._seed, *purpose]).generate_state(_ROUNDS, np.uint64)
        bits = (size.bit_length() + 1) // 2
        result, is_due = numbers.astype(np.uint64), np.ones(len(numbers), bool)
        while is_due.any():
            left, right = np.divmod(result[is_due], 2**bits)
            for key in keys:
                left, right = right, left ^ (_hashed(right + key) >> (64 - bits))
            result[is_due] = left << bits | right
            is_due = result >= size
        return result.astype(np.int64)


def _hashed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The finalizer of SplitMix64, whose high bits depend on all those of the input."""
    numbers = (numbers ^ (numbers >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    return (numbers ^ (numbers >> 27)) * np.uint64(0x94D049BB133111EB)


class _Lines:
    """The lines of a stored file, by their number. Where each starts is kept on disk too."""

    def __init__(self, path: Path, index: Path) -> None:
        self._file = path.open("rb", buffering=0)
        with index.open("wb") as starts:
            starts.write(np.zeros(1, np.int64).tobytes())
            while block := self._file.read(_BLOCK_BYTES):
                ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
                starts.write((ends + (self._file.tell() - len(block))).tobytes())
        self._starts = np.memmap(index, np.int64, "r").data

    def __del__(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        start, end = self._starts[number : number + 2]
        return os.pread(self._file.fileno(), end - start - 1, start).decode()
