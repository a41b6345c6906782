"""A corpus as steps hand it on: a folder with one UTF-8 file for each side."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from jhu_robust.corpus.documents.splitting import LineInDocument, Origin, carrying, terms_of
from jhu_robust.corpus.segment import on_one_line
from jhu_robust.files import stored_lines, write_lines

SOURCE, TARGET = SIDES = ("source.txt", "target.txt")
IN_CONTEXT = "source.jsonl"
"""Sources that know their document, instruction or terms are handed on in this file."""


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


def store_in_context(folder: Path, lines: Iterable[str], are_whole: bool = False) -> int:
    """Writes a row for each line. With `are_whole`, each is a whole document."""
    numbers: dict[int, tuple[int, Sequence[str]]] = {}

    def row(line: str) -> str:
        fields: dict[str, object] = {"text": line, "is_whole": are_whole}
        if isinstance(line, LineInDocument):
            # A document's lines stand only in the first row that needs them.
            fields |= {} if id(line.document) in numbers else {"lines": line.document}
            number, _ = numbers.setdefault(id(line.document), (len(numbers), line.document))
            fields |= {"document": number, "place": line.place, "terms": line.terms, "origin": line.origin}
        return json.dumps(fields)

    return write_lines(folder / IN_CONTEXT, map(row, lines))


def stored_sources(file: Path) -> Iterator[str]:
    """Reads plain lines, or those of an `IN_CONTEXT` file, which then know all that they knew before."""
    if file.name != IN_CONTEXT:
        yield from stored_lines(file)
        return
    documents: list[tuple[str, ...]] = []
    for row in map(json.loads, stored_lines(file)):
        if "document" not in row:
            yield row["text"]
            continue
        documents += [tuple(row["lines"])] if "lines" in row else []
        terms, origin = tuple(map(tuple, row["terms"])), Origin(*row["origin"])
        yield LineInDocument.of(row["text"], documents[row["document"]], row["place"], terms, origin)


def stored_segments(file: Path) -> Iterator[str]:
    """Reads sources for scoring: each on one line, with only its terms."""
    return (carrying(on_one_line(str(line)), terms_of(line)) for line in stored_sources(file))


def has_whole_documents(file: Path) -> bool:
    return file.name == IN_CONTEXT and any(
        json.loads(row)["is_whole"] for row in islice(stored_lines(file), 1)
    )
