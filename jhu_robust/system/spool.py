"""Keeps a stream, to be read as often as needed. All but its start is kept on disk."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from jhu_robust.temporary import temporary_file

_Item = TypeVar("_Item")

_ITEMS_IN_A_BLOCK = 1000


class Spool(Generic[_Item]):
    def __init__(self, start: list[_Item], rest: Path | None = None, blocks: int = 0) -> None:
        self._start, self._rest, self._blocks = start, rest, blocks

    def __iter__(self) -> Iterator[_Item]:
        yield from self._start
        if self._rest:
            with self._rest.open("rb") as stream:
                for _ in range(self._blocks):
                    yield from pickle.load(stream)


@contextmanager
def spooled(items: Iterable[_Item]) -> Iterator[Spool[_Item]]:
    remaining = iter(items)
    start = list(islice(remaining, _ITEMS_IN_A_BLOCK))
    if len(start) < _ITEMS_IN_A_BLOCK:
        yield Spool(start)
        return
    with temporary_file() as rest:
        blocks = 0
        with rest.open("wb") as stream:
            while block := list(islice(remaining, _ITEMS_IN_A_BLOCK)):
                pickle.dump(block, stream)
                blocks += 1
        yield Spool(start, rest, blocks)
