"""What a running step is given, and how it speaks to the driver."""

import os
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from jhu_robust.files import write_json

CLUSTER_JOB = "JHU_ROBUST_CLUSTER_JOB"
"""The variable by which an executor tells a step, and its children, that nobody watches them."""

WARNINGS_FILE = "warnings.json"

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


class ProgressMeter:
    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._measured_at = 0.0

    def measure(self, done: int, total: int | None, unit: str, note: str) -> Progress | None:
        """None if it is too soon for another report."""
        now = time.monotonic()
        if now - self._measured_at < _SECONDS_BETWEEN_REPORTS and done != total:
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
    progress_file: Path
    devices: int = 1
    warnings: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """What the step has found so far, as JSON. It goes to the driver with the next report."""
    _meter: ProgressMeter = field(default_factory=ProgressMeter)

    def report(self, done: int, total: int | None = None, unit: str = "lines", note: str = "") -> None:
        """Reports that `done` of `total` units are finished. It is cheap enough to call for every line."""
        if progress := self._meter.measure(done, total, unit, note):
            write_json(self.progress_file, asdict(progress) | {"facts": self.facts})

    def warn(self, message: str) -> None:
        """Shows the user a warning at once, and stores it with the step's result."""
        print(f"warning: {message}", file=sys.stderr)
        self.warnings.append(message)
        write_json(self.progress_file.with_name(WARNINGS_FILE), self.warnings)
