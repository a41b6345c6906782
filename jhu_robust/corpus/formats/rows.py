"""The rows of a TSV file, a CSV file or an Excel workbook."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.cells import holds_sentences
from jhu_robust.corpus.lines import MAX_LINE_CHARACTERS, open_bytes
from jhu_robust.corpus.segment import on_one_line

Row = tuple[int, list[str]]
"""The number of a row's first line, and its cells."""

SAMPLE_LINES = 1000

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "vertical bars"}
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


def table_rows(file: CorpusFile) -> Iterator[Row]:
    if file.format == "xlsx":
        return _sheet_rows(file)
    rest = file.lines()
    first = list(islice(rest, SAMPLE_LINES))
    lines = chain(first, rest)
    if file.format == "csv":
        separator = _csv_separator(file, first)
        return _quoted_rows(file, lines, separator, _has_space_after(separator, first))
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


def _csv_separator(file: CorpusFile, lines: list[str]) -> str:
    """The separator that splits the most rows into one same number of cells; sentences hold commas too."""
    rows = [row for row in _QUOTED_CELL.sub('"', "\n".join(lines)).split("\n") if row.strip()]
    text = "\n".join(rows)

    def evenly_split(separator: str) -> int:
        widths = [row.count(separator) for row in rows]
        return max((widths.count(width) for width in set(widths) - {0}), default=0)

    def evidence(separator: str) -> tuple[int, bool, bool, bool]:
        borders_quotes = bool(re.search(f'"[{separator}]|[{separator}] ?"', text))
        # In a sentence a space follows a comma or a semicolon, and a bar has no place.
        is_unspaced = separator == "|" or f"{separator} " not in text
        return evenly_split(separator), separator == "\t", borders_quotes, is_unspaced

    best, second, *_ = sorted(_SEPARATORS, key=evidence, reverse=True)
    # Where most rows have none, the file has one column, and its sentences may hold semicolons.
    if 2 * evenly_split(best) < len(rows) and best not in rows[0]:
        return "\t"
    if evenly_split(best) and evidence(best) == evidence(second):
        raise file.error(
            None,
            f"{_SEPARATORS[second]} and {_SEPARATORS[best]} both split its rows evenly, so it is not clear "
            f"which separates the columns. Add a header row, such as `source{second}target` or "
            f"`source{best}target`.",
        )
    return best


def _has_space_after(separator: str, lines: list[str]) -> bool:
    """Whether the file was typed as `a, b`. A program would have quoted a cell that starts with ` "`."""
    outside = _QUOTED_CELL.sub('""', "\n".join(lines))
    spaced = outside.count(f"{separator} ")
    return f'{separator} ""' in outside or 2 * spaced > outside.count(separator)


def _quoted_rows(
    file: CorpusFile, lines: Iterator[str], separator: str, is_spaced: bool = False
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, strict=True, skipinitialspace=is_spaced
    )
    line = 1
    try:
        for cells in reader:
            # Bars are often typed with a space on either side.
            yield line, [on_one_line(cell.strip(" ") if separator == "|" else cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(line, f"the quoting is broken ({error}). Check its quotation marks.") from error


def _sheet_rows(file: CorpusFile) -> Iterator[Row]:
    """Reads the one sheet that has any content."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_bytes(file.path) as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
        filled = {
            name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items() if sheet.height
        }
    except CalamineError as error:
        raise file.error(None, f"it cannot be read as an Excel workbook ({error}). Save it again.") from error
    if len(filled) > 1:
        raise file.error(
            None, f"it has several sheets ({', '.join(filled)}). Save the one to read as a file of its own."
        )
    if not filled:
        raise file.error(None, "it has no sheet with content. If it should have one, save it again.")
    (rows,) = filled.values()
    _refuse_lost_formats(file, rows)
    yield from ((number, list(map(_text, cells))) for number, cells in enumerate(rows, 1))


def _refuse_lost_formats(file: CorpusFile, rows: Sequence[Sequence[object]]) -> None:
    """A workbook stores `15%` as 0.15, and how to show it apart from that. Whole numbers are let through."""
    for place, column in enumerate(zip(*rows, strict=False), 1):
        values = [(row, _text(cell)) for row, cell in enumerate(column, 1) if not isinstance(cell, str)]
        texts = [cell for cell in column[1:] if isinstance(cell, str) and cell]
        changed = [(row, text) for row, text in values if not text.isdecimal()]
        if changed and len(texts) > len(values) and holds_sentences(texts):
            raise file.error(
                changed[0][0],
                f"column {place} has a number or a date among its text, which would lose its format and be "
                f"read as '{changed[0][1]}'. Save the sheet as CSV, which keeps it as it is shown.",
            )


def _text(cell: object) -> str:
    """A workbook stores the id 7 as 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else on_one_line(str(cell))
