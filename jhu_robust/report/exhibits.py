"""Tables and figures that go into the report, and out as files for a paper."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from jhu_robust.files import write_lines
from jhu_robust.report.fonts import add_fallback_fonts, missing_glyphs_ignored
from jhu_robust.report.svg import as_svg

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "*": "{*}",
    "[": "{[}",
    "]": "{]}",
    "±": r"$\pm$",
    "β": r"$\beta$",
    "α": r"$\alpha$",
    "−": "$-$",
    "–": "--",
    "↓": r"$\downarrow$",
}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

Record = Mapping[str, object]


@dataclass(frozen=True)
class Exhibit:
    name: str
    """Of its files."""
    caption: str
    records: Sequence[Record]
    """Its numbers, unrounded, for the CSV file."""
    table: Sequence[Sequence[str]] = ()
    """As printed, the header first."""
    figure: Figure | None = None

    @cached_property
    def svg(self) -> str:
        if not self.figure:
            return ""
        add_fallback_fonts(self.figure)
        with missing_glyphs_ignored():
            return as_svg(self.figure, self.name)

    def write(self, folder: Path) -> None:
        write_lines(folder / f"{self.name}.csv", [_csv(self.records)])
        if self.figure:
            write_lines(folder / f"{self.name}.svg", [self.svg])
            # LaTeX cannot include SVG. Without a date, the same results give the same bytes.
            with matplotlib.rc_context({"pdf.fonttype": 42}), missing_glyphs_ignored():
                self.figure.savefig(folder / f"{self.name}.pdf", metadata={"CreationDate": None})
        write_lines(folder / f"{self.name}.tex", self.latex)

    @cached_property
    def latex(self) -> list[str]:
        kind, body = "figure*", [rf"\includegraphics[width=\linewidth]{{{self.name}.pdf}}"]
        if not self.figure:
            header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in self.table)
            columns = "l" + "r" * (len(self.table[0]) - 1)
            kind, body = (
                "table*",
                [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows],
            )
            body += [r"\bottomrule", r"\end{tabular}"]
        labels = [rf"\caption{{{_escaped(self.caption)}}}", rf"\label{{{self.name}}}"]
        return [rf"\begin{{{kind}}}", r"\centering", *body, *labels, rf"\end{{{kind}}}"]


def _csv(records: Sequence[Record]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in record.items()} for record in records)
    return text.getvalue().removesuffix("\n")


def _as_text(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    cell = _one_line(value)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))
