"""Tables and figures as a page, a terminal and a paper show them: in HTML, plain text, LaTeX and CSV."""

import csv
import io
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jhu_robust.files import write_lines
from jhu_robust.report.latex import BEYOND_PDFLATEX, UNICODE_COMMAND, UNICODE_DEFINITION, escaped, one_line
from jhu_robust.wording import aligned, wrapped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = Mapping[str, object]

_SHARE_OF_THE_LINE_FOR_TEXT = 0.7
# These are for the narrow page of LaTeX's `article`.
_CHARACTERS_THAT_SURELY_FIT, _CHARACTERS_IN_A_WRAPPED_LINE, _LINES_ON_A_PAGE = 55, 48, 42
_CHARACTERS_IN_A_CAPTION_LINE, _CHARACTERS_IN_SMALL_PRINT = 70, 30
_EXAMPLES_SHOWN = 3


class Bold(str):
    """A cell of a table that is set in bold."""


@dataclass(frozen=True)
class Exhibit:
    name: str
    """The name of its files."""
    caption: str
    records: Sequence[Record]
    """Its numbers, unrounded, for the CSV file."""
    table: Sequence[Sequence[str]] = ()
    """As printed, the header first. What follows a line break in a cell is set below, in small print."""
    figure: "Figure | None" = None
    spans: Sequence[tuple[str, int]] = ()
    """Titles above the header, each with the number of columns that it covers."""
    text_columns: int = 0
    """So many of its last columns hold sentences, which are wrapped."""
    signatures: Sequence[str] = ()
    """Those of its metrics. A page and LaTeX give them after the caption."""

    @cached_property
    def svg(self) -> str:
        from jhu_robust.report.drawing import as_svg  # matplotlib is slow to import

        return as_svg(self.figure, self.name) if self.figure else ""

    def write(self, folder: Path) -> None:
        from jhu_robust.report.drawing import save_pdf

        write_lines(folder / f"{self.name}.csv", [self.csv])
        write_lines(folder / f"{self.name}.tex", self.latex)
        if self.figure:
            write_lines(folder / f"{self.name}.svg", [self.svg])
            save_pdf(self.figure, folder / f"{self.name}.pdf")  # LaTeX cannot include SVG

    @property
    def text(self) -> str:
        """The table and its caption for a terminal, where brackets stand for bold."""
        rows = [[f"[{cell}]" if isinstance(cell, Bold) else cell for cell in row] for row in self.table]
        if self.spans:
            rows.insert(0, [each for title, columns in self.spans for each in (title, *[""] * (columns - 1))])
        rows = [[cell.replace("\n", " ") for cell in row] for row in rows]
        caption = wrapped(self.caption.replace("Bold marks", "Brackets mark"))
        return f"{aligned(rows, has_figures=True)}\n{caption}" if self.records else caption

    @property
    def csv(self) -> str:
        return as_csv(self.records)

    @cached_property
    def latex(self) -> list[str]:
        if self.figure:
            picture = rf"\includegraphics[width=\linewidth]{{{self.name}.pdf}}"
            return _float("figure*", [picture], self.caption, self.name)
        first, *others = (list(self._tabular(rows)) for rows in self._pages())
        lines = _float("table*", first, self._whole_caption, self.name)
        for number, body in enumerate(others, 2):
            lines += _float("table*", body, f"Part {number} of the table before.", f"{self.name}-{number}")
        return lines

    @property
    def _whole_caption(self) -> str:
        return " ".join([self.caption, *(f"{signature}." for signature in self.signatures)])

    def _is_text(self, column: int) -> bool:
        return column >= len(self.table[0]) - self.text_columns

    def _is_stacked(self, number: int) -> bool:
        return any("\n" in cell for cell in self.table[number])

    def _pages(self) -> list[list[int]]:
        """The numbers of the rows in each part of a table, since a float cannot go over a page."""
        pages: list[list[int]] = [[]]
        header = max(len(_lines(cell)) for cell in self.table[0]) + 2 * bool(self.spans)
        used = header + len(self._whole_caption) // _CHARACTERS_IN_A_CAPTION_LINE
        for number, row in enumerate(self.table[1:], 1):
            longest = max(map(len, row[len(row) - self.text_columns :]), default=0)
            stacked = (len(_lines(cell)) for column, cell in enumerate(row) if not self._is_text(column))
            lines = max([1 + longest * self.text_columns // _CHARACTERS_IN_A_WRAPPED_LINE, *stacked])
            lines += self._is_stacked(number)
            if pages[-1] and used + lines > _LINES_ON_A_PAGE:
                pages.append([])
                used = header
            pages[-1].append(number)
            used += lines
        return pages

    def _tabular(self, rows: Sequence[int]) -> Iterator[str]:
        text_column = rf"p{{{_SHARE_OF_THE_LINE_FOR_TEXT / max(1, self.text_columns):.2f}\linewidth}}"
        columns = "l" + "r" * (len(self.table[0]) - 1 - self.text_columns) + text_column * self.text_columns
        widths = (max(map(len, column)) + 2 for column in zip_longest(*self.table, fillvalue=""))
        may_be_too_wide = sum(widths) > _CHARACTERS_THAT_SURELY_FIT
        if may_be_too_wide:
            yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield from (rf"\begin{{tabular}}{{{columns}}}", r"\toprule")
        if self.spans:
            titles = (rf"\multicolumn{{{n}}}{{c}}{{{_latex_cell(title, 'c')}}}" for title, n in self.spans)
            yield " & ".join(titles) + r" \\"
            ends = accumulate(n for _, n in self.spans)
            yield "".join(
                rf"\cmidrule(lr){{{end - n + 1}-{end}}}"
                for (title, n), end in zip(self.spans, ends, strict=True)
                if title
            )
        for number in (0, *rows):
            if number in rows[1:] and self._is_stacked(number - 1):
                yield r"\addlinespace"
            cells = (
                escaped(cell) if self._is_text(column) else _latex_cell(cell, "r" if column else "l")
                for column, cell in enumerate(self.table[number])
            )
            yield " & ".join(cells) + r" \\"
            if not number:
                yield r"\midrule"
        yield from (r"\bottomrule", r"\end{tabular}" + "}" * may_be_too_wide)


def _lines(cell: str) -> list[str]:
    first, *rest = cell.split("\n")
    return [first, *(part for line in rest for part in textwrap.wrap(line, _CHARACTERS_IN_SMALL_PRINT))]


def _latex_cell(cell: str, alignment: str) -> str:
    first, *rest = map(escaped, _lines(cell))
    first = rf"\textbf{{{first}}}" if isinstance(cell, Bold) else first
    if not rest:
        return first
    lines = r"\\".join([first, *(rf"\scriptsize {line}" for line in rest)])
    return rf"\begin{{tabular}}[t]{{@{{}}{alignment}@{{}}}}{lines}\end{{tabular}}"


def _float(kind: str, content: Sequence[str], caption: str, label: str) -> list[str]:
    # A signature is wider than a line, and has no space.
    breakable = escaped(caption).replace(r"\textbar{}", r"\textbar\hspace{0pt}")
    body = [*content, rf"\caption{{{breakable}}}", rf"\label{{{label}}}"]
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


def render_page(template: str, **values: Any) -> str:
    """Fills in the template of a page. Each page is one file, with nothing to fetch."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("jhu_robust.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= values
    return environment.get_template(template).render()


def font_warnings(exhibits: Iterable[Exhibit]) -> Iterator[str]:
    """Names the text that pdflatex cannot set, and the text of figures that no installed font has."""
    from jhu_robust.report.drawing import texts_without_a_font

    in_latex, in_figures = list[str](), list[str]()
    for exhibit in exhibits:
        # Quoted sentences often have emoji, and a warning about those would come with every run.
        if not exhibit.text_columns:
            in_latex += BEYOND_PDFLATEX.findall(" ".join(exhibit.latex))
        in_figures += texts_without_a_font(exhibit.figure) if exhibit.figure else []
    if in_latex:
        yield (
            f"pdflatex cannot set {_examples(in_latex)} in the exhibits' LaTeX, and prints [?] there. "
            "Compile it with XeLaTeX or LuaLaTeX and a font that has these characters (the package xeCJK "
            "does it for Chinese, Japanese and Korean), or use names in Latin letters."
        )
    if in_figures:
        yield (
            f"no installed font has {_examples(in_figures)}, so the PDF figures show empty boxes. Use names "
            "in Latin letters, or convert the SVG files on a machine with a font such as Noto Sans CJK."
        )


def _examples(texts: Iterable[str]) -> str:
    return ", ".join(f"'{text}'" for text in list(dict.fromkeys(texts))[:_EXAMPLES_SHOWN])
