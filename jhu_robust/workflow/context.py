"""What a running step is given, and how it speaks to the driver."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from jhu_robust.errors import InputError
from jhu_robust.files import read_json, write_json
from jhu_robust.notices import LOGGER
from jhu_robust.records import as_record

CLUSTER_JOB = "JHU_ROBUST_CLUSTER_JOB"
"""The variable by which an executor tells a step, and its children, that nobody watches them."""

_REPORT_FILE = "report.json"
_SECONDS_BETWEEN_REPORTS = 0.25


def is_cluster_job() -> bool:
    return CLUSTER_JOB in os.environ


@dataclass(frozen=True)
class Progress:
    """How far a running step has come."""

    done: int
    total: int | None = None
    unit: str = "lines"
    note: str = ""
    seconds_left: float | None = None
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    """All that a job tells its driver, through one file in its mailbox."""

    progress: Progress | None = None
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    exit_code: int | None = None
    """The worker's exit status, which the driver of a Slurm job cannot see otherwise."""

    @staticmethod
    def read(mailbox: Path) -> "Report":
        # A network file system refuses a file that another node replaces while it is read.
        with suppress(OSError, InputError):
            return as_record(read_json(mailbox / _REPORT_FILE), Report, mailbox)
        return Report()

    def write(self, mailbox: Path) -> None:
        write_json(mailbox / _REPORT_FILE, asdict(self))

    def cause(self, code: int) -> str:
        """Says why a worker has ended with this exit status."""
        end = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
        return self.failure or f"its process {end}"


class ProgressMeter:
    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._measured_at = 0.0
        self._unit = ""

    def measure(self, done: int, total: int | None, unit: str, note: str) -> Progress | None:
        """Gives the progress with the time left, or None if it is too soon for another report."""
        now = time.monotonic()
        if unit != self._unit:
            # Another kind of work has begun, which has a rate of its own.
            self._first, self._unit = None, unit
        elif now - self._measured_at < _SECONDS_BETWEEN_REPORTS and done != total:
            return None
        self._measured_at = now
        # The rate is taken from the first report on, so start-up and resumed work do not distort it.
        self._first = self._first or (now, done)
        since, done_then = self._first
        left = (total - done) * (now - since) / (done - done_then) if total and done > done_then else None
        return Progress(done, total, unit, note, left)


@dataclass
class Context:
    """What a running step is given: its folders and cores, and the means to report progress."""

    output: Path
    """An empty folder that becomes the step's immutable result."""
    scratch: Path
    """A folder for temporary files, which is deleted when the step ends."""
    state: Path
    """A training's mutable folder. It outlives the step, and only one step holds it at a time."""
    cores: int
    devices: int
    _mailbox: Path
    warnings: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """What the step has found so far, as JSON. It goes to the driver with the next report."""
    _meter: ProgressMeter = field(default_factory=ProgressMeter)
    _progress: Progress | None = None

    def report(self, done: int, total: int | None = None, unit: str = "lines", note: str = "") -> None:
        """Reports that `done` of `total` units are finished. It is cheap enough to call for every line."""
        if progress := self._meter.measure(done, total, unit, note):
            self._progress = replace(progress, facts=self.facts)
            Report(self._progress, self.warnings).write(self._mailbox)

    def warn(self, message: str) -> None:
        """Shows the user a warning, and stores it with the step's result. A repeated one is said once."""
        LOGGER.warning(message)

    def keep_warning(self, message: str) -> None:
        """Receives the step's warnings from the logger, also those of code that has no context."""
        print(f"warning: {message}", file=sys.stderr)
        self.warnings.append(message)
        Report(self._progress, self.warnings).write(self._mailbox)
