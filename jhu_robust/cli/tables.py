"""Exhibits on a terminal, and as the files that `--output` names."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.cli.wording import wrapped
from jhu_robust.files import write_lines

if TYPE_CHECKING:
    from jhu_robust.report.exhibits import Exhibit, Record


def exhibit_text(exhibit: "Exhibit") -> str:
    """Brackets stand for bold."""
    from rich.cells import cell_len

    rows = [
        [f"[{cell}]" if (number, column) in exhibit.bold else cell for column, cell in enumerate(cells)]
        for number, cells in enumerate([cell.replace("\n", " ") for cell in row] for row in exhibit.table)
    ]
    if exhibit.spans:
        titles = (title for title, columns in exhibit.spans for title in (title, *[""] * (columns - 1)))
        rows.insert(0, list(titles))
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str]) -> str:
        name, *cells = (
            (cell, " " * (width - cell_len(cell))) for cell, width in zip(row, widths, strict=True)
        )
        return "  ".join(["".join(name), *(padding + cell for cell, padding in cells)]).rstrip()

    caption = wrapped(exhibit.caption.replace("Bold marks", "Brackets mark"))
    return "\n".join([*map(line, rows), caption]) if exhibit.records else caption


def write_tables(file: Path, exhibits: "Sequence[Exhibit]", records: "Sequence[Record]") -> None:
    """A .tex file gets every table, and a .csv file the records."""
    from jhu_robust.report.exhibits import as_csv

    is_latex = file.suffix.lower() == ".tex"
    write_lines(file, ("\n".join(each.latex) + "\n" for each in exhibits) if is_latex else [as_csv(records)])
