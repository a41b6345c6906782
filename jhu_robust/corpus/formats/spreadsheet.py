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
        _warn_of_lost_formats(file, rows)
        yield from ((number, list(map(_text, cells))) for number, cells in enumerate(rows, 1))


def _warn_of_lost_formats(file: CorpusFile, rows: Sequence[Sequence[object]]) -> None:
    """A workbook stores `15%` as 0.15, and how to show it apart from that."""
    for place, column in enumerate(zip(*rows, strict=False), 1):
        values = [(row, cell) for row, cell in enumerate(column, 1) if not isinstance(cell, str)]
        if values and holds_sentences([cell if isinstance(cell, str) else "" for cell in column[1:]]):
            file.warn(
                f"column {place} has numbers or dates among its text, and they lose their format: row "
                f"{values[0][0]} is read as '{_text(values[0][1])}'. "
                "To keep them as shown, save the sheet as CSV."
            )


def _text(cell: object) -> str:
    """A workbook stores the id 7 as 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else on_one_line(str(cell))
