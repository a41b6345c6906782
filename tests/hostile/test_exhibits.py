import csv
import re

from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.report.exhibits import Exhibit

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
