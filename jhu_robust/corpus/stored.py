"""A corpus as steps hand it on: a folder with one UTF-8 file for each side."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from jhu_robust.files import stored_lines

SOURCE, TARGET = SIDES = ("source.txt", "target.txt")


def store_pairs(folder: Path, pairs: Iterable[tuple[str, str]]) -> int:
    count = 0
    with (
        (folder / SOURCE).open("w", encoding="utf-8", newline="\n") as sources,
        (folder / TARGET).open("w", encoding="utf-8", newline="\n") as targets,
    ):
        for source, target in pairs:
            sources.write(source + "\n")
            targets.write(target + "\n")
            count += 1
    return count


def stored_pairs(folder: Path) -> Iterator[tuple[str, str]]:
    return zip(stored_lines(folder / SOURCE), stored_lines(folder / TARGET), strict=True)
