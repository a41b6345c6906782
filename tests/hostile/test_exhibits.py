import csv
import re

from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.report.drawing import grouped_bars, legend_below, panels
from jhu_robust.report.exhibits import Bold, Exhibit, font_warnings, text_exhibit
from tests.latex import require_compiling

TEXT = st.lists(st.sampled_from([*'\\{}%&$#^_~[]*=+-@,"\r\n\t é猫', r"\input{x}", r"\\"])).map("".join)
OWN_COMMANDS = r"\\unicodetext\{猫+\}|\\text(backslash|asciitilde|asciicircum)\{\}|\\[&%$#_{}]|\{[][*]\}"
SMALL_PRINT = r"\\begin\{tabular\}\[t\]\{@\{\}l@\{\}\}|\\\\\\scriptsize |\\end\{tabular\}"


@given(text=TEXT)
def test_text_stays_one_cell_and_is_neither_a_formula_nor_a_command(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    Exhibit("cell", "", [{"text": text, "number": -1.5}], [["a", "b"], [text, "1"]]).write(folder)
    with (folder / "cell.csv").open(newline="", encoding="utf-8") as stream:
        _, (cell, number) = csv.reader(stream)
    assert cell.removeprefix("'") == re.sub(r"\s", " ", text) and number == "-1.5"
    assert not re.match(r"\s*[-=+@]", cell)
    row = (folder / "cell.tex").read_text(encoding="utf-8").split("\n")[-7]
    assert re.fullmatch(
        r"[^][\\{}%&$#^_~*]* & 1 \\\\", re.sub(OWN_COMMANDS, "", re.sub(SMALL_PRINT, "", row))
    )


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


def test_a_table_compiles_whatever_its_characters(tmp_path):
    codes = [*range(0x250), *range(0x2000, 0x2070), *map(ord, "€™猫😂ы\u0301\ufeff")]
    rows = [[chr(code), f"a{chr(code)}"] for code in codes]
    for start in range(0, len(rows), 100):
        table = [["猫", "b_c"], *rows[start : start + 100]]
        table[1][1] = Bold(table[1][1])
        caption = "".join(row[0] for row in table)
        Exhibit(f"猫_{start}", caption, [], table, spans=[("#猫", 2)], text_columns=1).write(tmp_path)
    require_compiling(sorted(tmp_path.glob("*.tex")), tmp_path)


def test_a_wide_and_a_long_table_fit_on_the_page(tmp_path):
    wide = Exhibit(
        "wide", "Wide.", [], [["system", *(f"domain {n}" for n in range(14))], ["a", *["10.0"] * 14]]
    )
    rows = [(f"line {n}", "reference", "many short words " * 12) for n in range(30)]
    long = text_exhibit("long", "Long.", ("line", "by", "text"), rows, 1)
    for each in wide, long:
        each.write(tmp_path)
    require_compiling([tmp_path / "wide.tex", tmp_path / "long.tex"], tmp_path)
    assert [line.split(" & ")[0] for line in long.latex if "many" in line] == [row[0] for row in rows]
