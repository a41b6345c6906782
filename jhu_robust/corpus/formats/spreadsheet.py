"""The rows of an Excel workbook."""

from collections.abc import Iterator

from jhu_robust.corpus.corpus_file import CorpusFile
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
        yield from ((number, list(map(_text, cells))) for number, cells in enumerate(rows, 1))


def _text(cell: object) -> str:
    """A workbook stores the id 7 as 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else on_one_line(str(cell))
