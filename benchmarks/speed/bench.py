"""What the comparisons share: the data, the trained systems, and how a command is timed."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from jhu_robust.cli.progress import display
from jhu_robust.engines import get_engine
from jhu_robust.files import remove
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.workflow import Workflow

PROGRAMS = Path(sys.executable).parent


class Row(NamedTuple):
    work: str
    peer: str
    ours: str
    ratio: float | None
    quality: str = ""

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}x"
        return f"| {self.work} | {self.peer} | {self.ours} | {ratio} | {self.quality} |"


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    cores: int
    repeats: int

    def system(self, name: str) -> Path:
        """Trained on first use, then cached."""
        recipe = load_recipe(Path(__file__).with_name("systems.yaml"), data=self.data)
        workflow = Workflow(
            {Path(name): SystemPlans(graph_of(recipe)).named(name).folder}, self.work, f"speed-{name}"
        )
        with display() as progress:
            workflow.run(recipe.resources, progress.observe)
        return workflow.folder / name

    def scratch(self, name: str) -> Path:
        folder = self.work / "speed-scratch" / name
        remove(folder)
        folder.mkdir(parents=True)
        return folder

    def stock_environment(self) -> dict[str, str]:
        """Sockeye as its own users run it, on the same cores."""
        path = os.pathsep.join(map(str, get_engine("sockeye").import_path()))
        return os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": str(self.cores)}

    def seconds(self, *command: object, environment: dict[str, str] | None = None) -> float:
        return median(run(*command, environment=environment)[0] for _ in range(self.repeats))


def run(*command: object, environment: dict[str, str] | None = None) -> tuple[float, str]:
    """The whole command's seconds, and all that it printed."""
    started = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stdout[-2000:]}")
    return time.perf_counter() - started, done.stdout
