"""Progress on standard error: bars on a terminal, plain lines anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from jhu_robust.cli.wording import describe_progress, duration, left_running
from jhu_robust.engines.gpu_faults import ABOUT_THE_MACHINE
from jhu_robust.workflow import Progress, RunStatus, StepStatus
from jhu_robust.workflow.context import ProgressMeter

_SECONDS_BETWEEN_LOG_LINES = 15
_BAR_WIDTH = 16


class Display:
    """A run's observer, and the listener of a single task."""

    def __init__(self, live: Live | None, task: str) -> None:
        self._live, self._task = live, task
        self._states: dict[str, str] = {}
        self._logged_at: dict[str, float] = {}
        self._warned: set[str] = set()
        self._meter = ProgressMeter()
        self.latest: RunStatus | None = None

    def say(self, line: str) -> None:
        if self._live:
            self._live.console.print(Text(line), soft_wrap=True)
        else:
            typer.echo(line, err=True)

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.say(f"warning: {message}")

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        if progress := self._meter.measure(done, total, unit, note):
            self._show({self._task: progress}, "")

    def observe(self, status: RunStatus) -> None:
        self.latest = status
        for step in status.steps:
            if self._states.get(step.name) != step.state:
                self._states[step.name] = step.state
                self._log_change(step)
            for warning in step.warnings if step.state in ("running", "done") else ():
                self.warn(warning if warning.startswith(ABOUT_THE_MACHINE) else f"{step.name}: {warning}")
        if status.state == "stopped":
            self.say(left_running(status))
        running = {step.name: step.progress for step in status.having("running")}
        self._show(running, f"{len(status.having('cached', 'done'))} of {len(status.steps)} steps done")

    def _log_change(self, step: StepStatus) -> None:
        if step.state == "running" and step.cluster_job:
            self._log("start", f"{step.name}: {step.detail}")
        elif step.state == "running" and not self._live:
            self._log("start", step.name)
        elif step.state == "failed":
            self._log("failed", f"{step.name}: {step.detail.splitlines()[0]}")
        elif step.state == "done":
            self._log("done", f"{step.name} ({duration(step.seconds or 0)})")
            for note in step.notes:
                self._log("", note)

    def _show(self, running: dict[str, Progress | None], footer: str) -> None:
        if self._live:
            bars = [_bar(name, progress) for name, progress in running.items()]
            self._live.update(Group(*bars, Text(footer, style="dim")), refresh=True)
            return
        now = time.monotonic()
        for name, progress in running.items():
            if progress and now - self._logged_at.setdefault(name, now) >= _SECONDS_BETWEEN_LOG_LINES:
                self._logged_at[name] = now
                self._log("", f"{name}: {describe_progress(progress)}")

    def _log(self, event: str, text: str) -> None:
        self.say(f"{time.strftime('%H:%M:%S')} {event:6} {text}")


def _bar(name: str, progress: Progress | None) -> Table:
    row = Table.grid(padding=(0, 1))
    row.add_column(no_wrap=True)
    row.add_column(width=_BAR_WIDTH)
    bar = ProgressBar(progress.total, progress.done) if progress else ProgressBar(None)
    row.add_row(Text(name), bar, Text(describe_progress(progress) if progress else ""))
    return row


@contextmanager
def display(task: str = "translate", has_bars: bool = True) -> Iterator[Display]:
    if not (has_bars and sys.stderr.isatty()) or (console := Console(stderr=True)).is_dumb_terminal:
        yield Display(None, task)
        return
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        yield Display(live, task)
