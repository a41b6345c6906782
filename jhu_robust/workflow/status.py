"""Where a run stands, kept in its folder for other processes to read."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic_core import to_json

from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from jhu_robust.records import read_record
from jhu_robust.workflow.context import Progress
from jhu_robust.workflow.step import Role, Task

STATUS_FILE = "status.json"
_FORMAT = 1

StepState = Literal["cached", "done", "running", "waiting", "undecided", "failed", "blocked"]
RunState = Literal["planned", "running", "finished", "failed", "stopped"]


@dataclass(frozen=True)
class StepStatus:
    """Where one step of a run stands."""

    name: str
    state: StepState
    detail: str = ""
    """The reason why the step has to run, or why it failed."""
    key: str | None = None
    """The cache key of the step's latest result. For an unfinished step, it comes from an earlier run."""
    seconds: float | None = None
    progress: Progress | None = None
    warnings: list[str] = field(default_factory=list)
    log: str | None = None
    """The path of the step's log, relative to the work folder."""
    cluster_job: str | None = None
    """The id of the step's Slurm job, which keeps running if the run is stopped."""
    notes: list[str] = field(default_factory=list)
    """The step's remarks, such as how it read a file or why it trains again. A cached step has none."""
    role: Role | None = None
    """What the step does for the run. Most steps have none, and earlier releases stored none."""


@dataclass(frozen=True)
class RunStatus:
    """Where a run and each of its steps stand."""

    state: RunState
    steps: list[StepStatus]
    published: list[str]
    """The paths of the targets that are up to date."""

    def having(self, *states: StepState) -> list[StepStatus]:
        """Gives the steps that are in any of these states."""
        return [step for step in self.steps if step.state in states]

    def subjects(self, task: Task, *states: StepState) -> list[str]:
        """Gives what the steps with this task work on, for those that are in any of these states."""
        return [step.role.subject for step in self.having(*states) if step.role and step.role.task == task]


def driver_lock(run: Path) -> FileLock:
    return FileLock(run / ".driver.lock")


def write_status(run: Path, status: RunStatus) -> None:
    # It is written after every step, and `json` would take longer over it than all else that the driver does.
    write_lines(run / STATUS_FILE, [to_json({"format": _FORMAT, **vars(status)}, indent=1).decode()])


def read_status(run: Path) -> RunStatus:
    """Reads the status that a run has last written into its folder, also while it goes on."""
    if not (run / STATUS_FILE).is_file():
        raise InputError(
            f"{run} is not a run folder: it has no {STATUS_FILE}. Runs are in work/RECIPE-SCALE."
        )
    status = read_record(run / STATUS_FILE, _FORMAT, RunStatus)
    return as_stopped(status) if status.state == "running" and not _has_driver(run) else status


def as_stopped(status: RunStatus) -> RunStatus:
    steps = [
        replace(step, state="waiting", detail=_why_stopped(step)) if step.state == "running" else step
        for step in status.steps
    ]
    return replace(status, state="stopped", steps=steps)


def _why_stopped(step: StepStatus) -> str:
    return f"was left running as Slurm job {step.cluster_job}" if step.cluster_job else "was interrupted"


def _has_driver(run: Path) -> bool:
    try:
        with driver_lock(run).acquire(timeout=0):
            return False
    except (Timeout, PermissionError):
        return True
