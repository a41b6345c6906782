"""The tutorial's `sh` blocks and every `python` block of the manual, as a reader would run them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from jhu_robust.report import read_results
from tests.docs.test_reference import PAGES, ROOT


def blocks(page, language):
    return "\n".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text()))


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # CI runs other tests beside this one, and a training on several threads is very slow on shared cores.
    one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))] if sys.platform == "linux" else []
    done = subprocess.run(
        [*one_core, *command], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    return folder, run(["bash", "-ec", blocks(ROOT / "docs/tutorial.md", "sh")], folder)


def test_the_tutorial_does_what_it_says(tutorial):
    folder, done = tutorial
    results = read_results(folder / "work/noisy-demo")
    assert results["best"] == "adapted" == results["trade_offs"][0]["system"]
    assert len(re.findall("start +train general", done.stderr)) == 1
    assert "there is no in-domain test set" in done.stderr
    assert "my-team.sgm: OK, 100 translations by my-team" in done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(tutorial, page):
    assert run([sys.executable, "-c", blocks(page, "python")], tutorial[0]).stdout
