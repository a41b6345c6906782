"""Keeps the work on a training pair that is the same in every epoch."""

import mmap
import multiprocessing
import pickle
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from jhu_robust.training.shuffling import Row, Shuffled

_BYTES_READ_AT_ONCE = 2048

_Value = TypeVar("_Value")


class Remembered(Generic[_Value]):
    """Computes something of each pair when an epoch first holds it, and keeps it on disk for the later ones.

    Processes that are forked from this one share all that any of them has computed.
    """

    def __init__(
        self, text: Shuffled, compute: Callable[[Iterable[tuple[str, str]]], Sequence[_Value]], file: Path
    ) -> None:
        self._text, self._compute, self._file = text, compute, file
        self._lock = multiprocessing.get_context("fork").Lock()
        # For each line of each corpus, where its record starts. The first byte is unused, so 0 means none.
        self._places = [memoryview(mmap.mmap(-1, 8 * (size or 1))).cast("q") for size in text.sizes]
        file.write_bytes(b"\0")

    def of(self, rows: Sequence[Row]) -> list[_Value]:
        found: dict[Row, _Value] = {}
        with self._file.open("rb", buffering=_BYTES_READ_AT_ONCE) as records:
            for row in rows:
                if place := self._places[row.corpus][row.line]:
                    records.seek(place)
                    found[row] = pickle.load(records)
        if new := [row for row in dict.fromkeys(rows) if row not in found]:
            found.update(zip(new, self._compute(map(self._text.pair, new)), strict=True))
            self._keep(new, [pickle.dumps(found[row]) for row in new])
        return [found[row] for row in rows]

    def _keep(self, rows: Sequence[Row], records: Sequence[bytes]) -> None:
        with self._lock, self._file.open("ab") as stream:
            place = stream.tell()
            stream.write(b"".join(records))
        for row, record in zip(rows, records, strict=True):
            self._places[row.corpus][row.line] = place
            place += len(record)
