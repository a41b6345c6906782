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
    environment, one_core = os.environ | {"PATH": path, "BROWSER": "true"}, []
    # Other tests run beside this one, and work on several threads is very slow on shared cores.
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        core = str(cores[worker % len(cores)])
        one_core = ["taskset", "--cpu-list", core]
        # A fork server stays on the core that it starts on. With this variable, each core has its own.
        environment["GOMP_CPU_AFFINITY"] = core
    done = subprocess.run([*one_core, *command], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def follow(guide, folder):
    return run(["bash", "-ec", blocks(GUIDES / f"{guide}.md", "sh")], folder)
