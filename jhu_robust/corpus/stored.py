"""A corpus as steps hand it on: a folder with one UTF-8 file for each side."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from jhu_robust.corpus.documents.splitting import carrying, terms_of
from jhu_robust.files import stored_lines, write_lines

SOURCE, TARGET = SIDES = ("source.txt", "target.txt")
WITH_TERMS = "source.jsonl"
"""Sources that have terms are handed on in this file, each with its own."""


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


def store_with_terms(folder: Path, lines: Iterable[str]) -> int:
    return write_lines(folder / WITH_TERMS, (json.dumps([line, terms_of(line)]) for line in lines))


def stored_sources(file: Path) -> Iterator[str]:
    """Reads plain lines, or those of a `WITH_TERMS` file, which then carry their terms."""
    if file.name != WITH_TERMS:
        return stored_lines(file)
    records = map(json.loads, stored_lines(file))
    return (carrying(text, tuple((source, target) for source, target in terms)) for text, terms in records)
