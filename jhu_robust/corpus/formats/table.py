"""TSV, both editions of MTNT, and CSV."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.columns import Layout, Row, find_layout
from jhu_robust.corpus.segment import Segment, Side, on_one_line
from jhu_robust.languages import Pair

_SAMPLE_LINES = 1000
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


def pairs(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None) -> Iterator[tuple[str, str]]:
    layout, rows = _open(file, pair, columns)
    source, target = layout.source, _target_column(file, layout)
    return ((cells[source], cells[target]) for _, cells in rows)


def segments(file: CorpusFile, pair: Pair, side: Side, columns: tuple[int, int] | None) -> Iterator[Segment]:
    layout, rows = _open(file, pair, columns)
    column = layout.source if side == "source" or layout.width == 1 else _target_column(file, layout)
    return (Segment(cells[column], line) for line, cells in rows)


def _target_column(file: CorpusFile, layout: Layout) -> int:
    if layout.target is None:
        raise file.error(
            1,
            f"there is one column of text, not two separated by {_separator_name(file)}. Give a file for "
            "each language, or name the columns, such as --columns 1,2.",
        )
    return layout.target


def _separator_name(file: CorpusFile) -> str:
    return "a comma or a semicolon" if file.format == "csv" else "a tab"


def _open(file: CorpusFile, pair: Pair, columns: tuple[int, int] | None) -> tuple[Layout, Iterator[Row]]:
    rows = _rows(file)
    first = list(islice(rows, _SAMPLE_LINES))
    sample = [row for row in first if any(map(str.strip, row[1]))]
    layout = find_layout(file, sample, pair, columns) if sample else Layout(0, 1, 2)
    return layout, _checked(file, chain(first, rows), layout)


def _checked(file: CorpusFile, rows: Iterator[Row], layout: Layout) -> Iterator[Row]:
    needed = max(layout.source, layout.target or 0) + 1
    # A blank row keeps its place as an empty pair, unless only blank rows follow.
    blank_rows = 0
    for line, cells in rows:
        if line <= layout.header_line:
            continue
        if not any(map(str.strip, cells)):
            blank_rows += 1
            continue
        if len(cells) < needed or (layout.width and any(map(str.strip, cells[layout.width :]))):
            raise file.error(
                line,
                f"expected {layout.width or needed} columns separated by {_separator_name(file)}, found "
                f"{len(cells)}. Mend or remove the row, or name other columns with --columns.",
            )
        if blank_rows:
            yield from ((blank, [""] * needed) for blank in range(line - blank_rows, line))
            blank_rows = 0
        yield line, cells


def _rows(file: CorpusFile) -> Iterator[Row]:
    rest = file.lines()
    first = list(islice(rest, _SAMPLE_LINES))
    lines = chain(first, rest)
    if file.format == "csv":
        return _quoted_rows(file, lines, _csv_separator(first))
    if file.format not in ("mtnt", "mtnt2019") and _quoted_by_a_spreadsheet(first):
        return _quoted_rows(file, lines, "\t")
    return ((number, line.split("\t")) for number, line in enumerate(lines, 1))


def _quoted_by_a_spreadsheet(lines: list[str]) -> bool:
    """In a corpus a quotation mark is text, so only marks that no writer would type count as quoting."""
    cells = [cell for line in lines for cell in line.split("\t") if cell and not cell.isdecimal()]
    quoted = [cell for cell in cells if '"' in cell]
    if not all(_QUOTED_CELL.fullmatch(cell) for cell in quoted):
        return False
    return any('""' in cell[1:-1] for cell in quoted) or len(quoted) == len(cells) > 4


def _csv_separator(lines: list[str]) -> str:
    """The separator that splits the most rows into one same number of cells; sentences hold commas too."""

    def evenly_split(separator: str) -> int:
        widths = [_QUOTED_CELL.sub("", line).count(separator) for line in lines]
        return max((widths.count(width) for width in set(widths) - {0}), default=0)

    return max("\t;,", key=evenly_split)


def _quoted_rows(file: CorpusFile, lines: Iterator[str], separator: str) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [on_one_line(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(line, f"the quoting is broken ({error}). Check its quotation marks.") from error
