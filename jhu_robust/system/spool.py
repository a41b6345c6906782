"""Keeps a stream on disk, to be read as often as needed."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from jhu_robust.files import stored_lines, write_lines

_Item = TypeVar("_Item")


class Spool(Generic[_Item]):
    """For items that JSON gives back unchanged."""

    def __init__(self, file: Path, items: Iterable[_Item]) -> None:
        self._file = file
        write_lines(file, map(json.dumps, items))

    def __iter__(self) -> Iterator[_Item]:
        return map(json.loads, stored_lines(self._file))
