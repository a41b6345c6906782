"""What a running step is given, and how it speaks to the driver."""

import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jhu_robust.files import write_json

_SECONDS_BETWEEN_REPORTS = 0.25


@dataclass(frozen=True)
class Progress:
    done: int
    total: int | None = None
    unit: str = "lines"
    note: str = ""
    seconds_left: float | None = None


@dataclass
class Context:
    output: Path
    """An empty folder that becomes the step's immutable result."""
    scratch: Path
    """Deleted afterwards."""
    state: Path
    """A training's mutable folder. It outlives the step, and only one step holds it at a time."""
    cores: int
    progress_file: Path
    warnings: list[str] = field(default_factory=list)
    _first: tuple[float, int] | None = None
    _reported_at: float = 0.0

    def report(self, done: int, total: int | None = None, unit: str = "lines", note: str = "") -> None:
        """Cheap enough to call for every line."""
        now = time.monotonic()
        if now - self._reported_at < _SECONDS_BETWEEN_REPORTS and done != total:
            return
        self._reported_at = now
        # The rate is taken from the first report on, so start-up and resumed work do not distort it.
        self._first = self._first or (now, done)
        since, done_then = self._first
        left = (total - done) * (now - since) / (done - done_then) if total and done > done_then else None
        write_json(self.progress_file, asdict(Progress(done, total, unit, note, left)))

    def warn(self, message: str) -> None:
        self.warnings.append(message)
