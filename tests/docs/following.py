"""Runs the code blocks of a page, as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDES = ROOT / "docs/guides"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return "\n".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text()))


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Other tests run beside this one, and work on several threads is very slow on shared cores.
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    one_core = ["taskset", "--cpu-list", str(cores[worker % len(cores)])] if cores else []
    environment = os.environ | {"PATH": path, "BROWSER": "true"}
    done = subprocess.run([*one_core, *command], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def follow(guide, folder):
    return run(["bash", "-ec", blocks(GUIDES / f"{guide}.md", "sh")], folder)
