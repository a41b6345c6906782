"""Tables and figures that go into a report, and out as files for a paper."""

import csv
import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.files import write_lines
from jhu_robust.report.latex import UNICODE_COMMAND, UNICODE_DEFINITION, escaped, one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = Mapping[str, object]

_SHARE_OF_THE_LINE_FOR_TEXT = 0.7
# These are for the narrow page of LaTeX's `article`.
_CHARACTERS_THAT_SURELY_FIT, _CHARACTERS_IN_A_WRAPPED_LINE, _LINES_ON_A_PAGE = 55, 48, 36


@dataclass(frozen=True)
class Exhibit:
    name: str
    """The name of its files."""
    caption: str
    records: Sequence[Record]
    """Its numbers, unrounded, for the CSV file."""
    table: Sequence[Sequence[str]] = ()
    """As printed, the header first. In HTML, what follows a line break in a cell is set in small print."""
    figure: "Figure | None" = None
    bold: Collection[tuple[int, int]] = ()
    """The row and the column of each cell that is set in bold."""
    spans: Sequence[tuple[str, int]] = ()
    """Titles above the header, each with the number of columns that it covers."""
    text_columns: int = 0
    """So many of its last columns hold sentences, which are wrapped."""

    @cached_property
    def svg(self) -> str:
        if not self.figure:
            return ""
        from jhu_robust.report.drawing import add_fallback_fonts, as_svg, missing_glyphs_ignored

        add_fallback_fonts(self.figure)
        with missing_glyphs_ignored():
            return as_svg(self.figure, self.name)

    def write(self, folder: Path) -> None:
        write_lines(folder / f"{self.name}.csv", [self.csv])
        if self.figure:
            import matplotlib

            from jhu_robust.report.drawing import missing_glyphs_ignored

            write_lines(folder / f"{self.name}.svg", [self.svg])
            # LaTeX cannot include SVG. Without a date, the same results give the same bytes.
            with matplotlib.rc_context({"pdf.fonttype": 42}), missing_glyphs_ignored():
                self.figure.savefig(folder / f"{self.name}.pdf", metadata={"CreationDate": None})
        write_lines(folder / f"{self.name}.tex", self.latex)

    @property
    def csv(self) -> str:
        return as_csv(self.records)

    @cached_property
    def latex(self) -> list[str]:
        if self.figure:
            picture = rf"\includegraphics[width=\linewidth]{{{self.name}.pdf}}"
            return _float("figure*", [picture], self.caption, self.name)
        first, *others = (list(self._tabular(rows)) for rows in self._pages())
        lines = _float("table*", first, self.caption, self.name)
        for number, body in enumerate(others, 2):
            lines += _float("table*", body, f"Part {number} of the table before.", f"{self.name}-{number}")
        return lines

    def _pages(self) -> list[list[int]]:
        """The numbers of the rows in each part of a table, since a float cannot go over a page."""
        pages: list[list[int]] = [[]]
        used = 0
        for number, row in enumerate(self.table[1:], 1):
            longest = max(map(len, row[len(row) - self.text_columns :]), default=0)
            lines = 1 + longest * self.text_columns // _CHARACTERS_IN_A_WRAPPED_LINE
            if pages[-1] and used + lines > _LINES_ON_A_PAGE:
                pages.append([])
                used = 0
            pages[-1].append(number)
            used += lines
        return pages

    def _tabular(self, rows: Sequence[int]) -> Iterator[str]:
        wrapped = rf"p{{{_SHARE_OF_THE_LINE_FOR_TEXT / max(1, self.text_columns):.2f}\linewidth}}"
        columns = "l" + "r" * (len(self.table[0]) - 1 - self.text_columns) + wrapped * self.text_columns
        widths = (max(map(len, column)) + 2 for column in zip_longest(*self.table, fillvalue=""))
        may_be_too_wide = sum(widths) > _CHARACTERS_THAT_SURELY_FIT
        if may_be_too_wide:
            yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield from (rf"\begin{{tabular}}{{{columns}}}", r"\toprule")
        if self.spans:
            yield (
                " & ".join(rf"\multicolumn{{{n}}}{{c}}{{{escaped(title)}}}" for title, n in self.spans)
                + r" \\"
            )
        for number in (0, *rows):
            cells = enumerate(map(escaped, self.table[number]))
            yield " & ".join(rf"\textbf{{{c}}}" if (number, n) in self.bold else c for n, c in cells) + r" \\"
            if not number:
                yield r"\midrule"
        yield from (r"\bottomrule", r"\end{tabular}" + "}" * may_be_too_wide)


def _float(kind: str, content: Sequence[str], caption: str, label: str) -> list[str]:
    body = [*content, rf"\caption{{{escaped(caption)}}}", rf"\label{{{label}}}"]
    definitions = [UNICODE_DEFINITION] if any(UNICODE_COMMAND in line for line in body) else []
    return [rf"\begin{{{kind}}}", r"\centering", *definitions, *body, rf"\end{{{kind}}}"]


def as_csv(records: Sequence[Record]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writerow({column: _as_text(column) for column in columns})
    writer.writerows({key: _as_text(value) for key, value in record.items()} for record in records)
    return text.getvalue().removesuffix("\n")


def _as_text(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    cell = one_line(value)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def text_exhibit(
    name: str, caption: str, titles: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int
) -> Exhibit:
    """A table that quotes a corpus. Its CSV has the same cells."""
    records = [dict(zip(titles, row, strict=True)) for row in rows]
    return Exhibit(
        name, caption, records, [titles, *([*map(str, row)] for row in rows)], text_columns=text_columns
    )
