"""Compiles exported tables with a real LaTeX, and checks that they fit on its page."""

import re
import shutil
import subprocess

import pytest

from jhu_robust.files import write_lines


def require_compiling(files, folder):
    program = shutil.which("pdflatex") or pytest.skip("needs pdflatex")
    assert files
    lines = [r"\documentclass{article}", r"\usepackage{booktabs,graphicx}"]
    lines += [rf"\graphicspath{{{{{folder}/}}}}", r"\begin{document}", r"\listoftables"]
    for file in files:
        lines += [file.read_text(encoding="utf-8"), r"\clearpage"]
        for figure in file.parent.glob(f"{file.stem}.pdf"):
            shutil.copy(figure, folder)
    write_lines(folder / "paper.tex", [*lines, r"\end{document}"])
    # The second pass reads back the captions and labels that the first has written.
    for _ in range(2):
        done = subprocess.run(
            [program, "-halt-on-error", "paper.tex"],
            cwd=folder,
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    # The log shows the content of a box that is too wide, and a table's as two pairs of brackets.
    too_large = re.findall(rb"Float too large.*|Overfull .hbox.*\n \[\]\[\] \n", done.stdout)
    assert not too_large
