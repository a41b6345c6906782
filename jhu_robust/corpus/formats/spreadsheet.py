"""The rows of an Excel workbook."""

from collections.abc import Iterator, Sequence

from jhu_robust.corpus.corpus_file import CorpusFile
from jhu_robust.corpus.formats.cells import holds_sentences
from jhu_robust.corpus.formats.columns import Row
from jhu_robust.corpus.segment import on_one_line


def sheet_rows(file: CorpusFile) -> Iterator[Row]:
    """Reads the one sheet that has any content."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.open_binary() as stream:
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
    for rows in filled.values():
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
