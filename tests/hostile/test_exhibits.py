import csv
import re

from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.report.drawing import grouped_bars, legend_below, panels
from jhu_robust.report.exhibits import Exhibit
from jhu_robust.report.fonts import font_warnings

TEXT = st.lists(st.sampled_from([*'\\{}%&$#^_~[]*=+-@,"\r\n\t é猫', r"\input{x}", r"\\"])).map("".join)
OWN_COMMANDS = r"\\text(backslash|asciitilde|asciicircum)\{\}|\\[&%$#_{}]|\{[][*]\}"


@given(text=TEXT)
def test_text_stays_one_cell_and_is_neither_a_formula_nor_a_command(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    Exhibit("cell", "", [{"text": text, "number": -1.5}], [["a", "b"], [text, "1"]]).write(folder)
    with (folder / "cell.csv").open(newline="", encoding="utf-8") as stream:
        _, (cell, number) = csv.reader(stream)
    assert cell.removeprefix("'") == re.sub(r"\s", " ", text) and number == "-1.5"
    assert not re.match(r"\s*[-=+@]", cell)
    row = (folder / "cell.tex").read_text(encoding="utf-8").split("\n")[6]
    assert re.fullmatch(r"[^][\\{}%&$#^_~*]* & 1 \\\\", re.sub(OWN_COMMANDS, "", row))


def figure_with(label):
    figure, (axes,) = panels(1)
    axes.plot([1, 2], label=label)
    axes.plot([2, 1])
    grouped_bars(axes, ["set"], {f"{label}-bars": [1.0]}, {f"{label}-bars": "red"})
    legend_below(figure)
    return figure


def test_a_name_with_an_underscore_is_in_the_legend():
    (legend,) = figure_with("_base").legends
    assert [text.get_text() for text in legend.get_texts()] == ["_base", "_base-bars"]


def test_a_script_that_pdflatex_or_every_font_lacks_is_named(tmp_path):
    def warnings(name):
        exhibits = [
            Exhibit("t", "", [], [["system"], [name]]),
            Exhibit("f", "", [], figure=figure_with(name)),
        ]
        for exhibit in exhibits:
            exhibit.write(tmp_path)
        return list(font_warnings(exhibits))

    assert warnings("général-β") == []
    assert re.match("pdflatex cannot set '基本'.*XeLaTeX", warnings("基本")[0])
    # No font has a character that Unicode has not assigned.
    assert "no installed font has" in warnings("a\u0378")[1]
