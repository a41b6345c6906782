"""Progress on standard error: bars on a terminal, plain lines anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import typer
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from jhu_robust.notices import ABOUT_THE_MACHINE, LOGGER, Counted, Once
from jhu_robust.wording import count_of, duration
from jhu_robust.workflow import Progress, RunStatus, StepStatus
from jhu_robust.workflow.context import ProgressMeter

_SECONDS_OF_A_QUICK_STEP = 3
_SECONDS_BETWEEN_LOG_LINES = 15
_BAR_WIDTH = 16
_FINISHED = ("cached", "done")


class Display:
    """A run's observer, and the listener of a single task.

    Unless it is `verbose`, a quick step gets no line or bar of its own. Trainings, Slurm jobs, failures,
    warnings and notes are always shown.
    """

    def __init__(self, live: Live | None, task: str, verbose: bool = False) -> None:
        self._live, self._task, self._verbose = live, task, verbose
        self._states: dict[str, str] = {}
        self._ran: set[str] = set()
        self._running_since: dict[str, float] = {}
        self._shown_jobs: dict[str, str | None] = {}
        """The running steps that have had a start line, each with the Slurm job that the line named."""
        self._logged_at: dict[str, float] = {}
        self._warnings = Once(lambda message: self.say(f"warning: {message}"))
        self._noted: set[str] = set()
        self._meter = ProgressMeter()
        self._count = ""
        self._began = self._last_line_at = time.monotonic()

    def say(self, line: str) -> None:
        if self._live:
            self._live.console.print(Text(line), soft_wrap=True)
        else:
            typer.echo(line, err=True)

    def warn(self, message: str) -> None:
        # A command may open a display for each batch, so the logger adds up the counts until it ends.
        (LOGGER.warning if isinstance(message, Counted) else self._warnings.say)(message)

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        if progress := self._meter.measure(done, total, unit, note):
            self._show({self._task: progress}, "")

    def observe(self, status: RunStatus) -> None:
        changed = [step for step in status.steps if self._states.get(step.name) != step.state]
        self._states.update((step.name, step.state) for step in changed)
        self._count_steps(status)
        for note in (note for step in status.having("waiting", "running") for note in step.notes):
            # The causes in its brackets grow fewer as the steps before a training end.
            if (event := note.partition(" (")[0]) not in self._noted:
                self._noted.add(event)
                self.say(note)
        for step in changed:
            self._log_change(step)
        for step in status.having("running"):
            self._log_start(step)
        for step in status.having("running", "done", "cached"):
            for warning in step.warnings:
                if not warning.startswith(ABOUT_THE_MACHINE):
                    self.warn(f"{step.name}: {warning}")
                elif step.state != "cached":
                    self.warn(warning)
        if status.state == "stopped":
            self.say(_left_running(status))
        running = status.having("running")
        shown = {step.name: step.progress for step in running if step.name in self._shown_jobs}
        self._show(shown, f"{self._count} done")
        # A long series of quick steps, such as the shards of a corpus, must not look like a stall in a log.
        is_silent = time.monotonic() - self._last_line_at >= _SECONDS_BETWEEN_LOG_LINES
        if is_silent and not self._live and (begun := [step for step in changed if step.state == "running"]):
            self._log("", begun[0].name)

    def summarize(self) -> None:
        """Says how many steps ran, how many were cached, and how long the run took."""
        ran, cached = len(self._ran), self._finished_steps() - len(self._ran)
        if not ran:
            self.say(f"Nothing to do: all {cached} steps are up to date.")
            return
        taken, were = duration(time.monotonic() - self._began), "was" if cached == 1 else "were"
        self.say(f"Finished in {taken}: {count_of(ran, 'step')} ran, and {cached} {were} cached.")

    def _finished_steps(self) -> int:
        """A command may run several workflows in turn, and this counts the steps of them all."""
        return sum(state in _FINISHED for state in self._states.values())

    def _count_steps(self, status: RunStatus) -> None:
        finished = self._finished_steps()
        total = finished + sum(step.state not in _FINISHED for step in status.steps)
        more = "+" if status.having("undecided") else ""
        self._count = f"{finished:{len(str(total))}} of {total}{more} steps"

    def _log_change(self, step: StepStatus) -> None:
        if step.state == "running":
            self._running_since[step.name] = time.monotonic()
            return
        if step.state == "failed":
            self._log("failed", f"{step.name}: {step.detail.splitlines()[0]}")
        elif step.state == "done":
            self._ran.add(step.name)
            if step.name in self._shown_jobs or self._deserves_a_line(step, step.seconds or 0):
                self._log("done", f"{step.name} ({duration(step.seconds or 0)})")
            for note in step.notes:
                self._log("", note)
        self._shown_jobs.pop(step.name, None)

    def _log_start(self, step: StepStatus) -> None:
        if step.name in self._shown_jobs and self._shown_jobs[step.name] == step.cluster_job:
            return
        if not self._deserves_a_line(step, time.monotonic() - self._running_since[step.name]):
            return
        self._shown_jobs[step.name] = step.cluster_job
        if step.cluster_job:
            self._log("start", f"{step.name}: {step.detail}")
        elif step.progress:
            self._log("start", f"{step.name}: {_described(step.progress)}")
        else:
            self._log("start", step.name)

    def _deserves_a_line(self, step: StepStatus, seconds: float) -> bool:
        is_training = step.role is not None and step.role.task == "train"
        return self._verbose or is_training or bool(step.cluster_job) or seconds >= _SECONDS_OF_A_QUICK_STEP

    def _show(self, running: dict[str, Progress | None], footer: str) -> None:
        if self._live:
            bars = [_bar(name, progress) for name, progress in running.items()]
            self._live.update(Group(*bars, Text(footer, style="dim")), refresh=True)
            return
        now = time.monotonic()
        for name, progress in running.items():
            if progress and now - self._logged_at.setdefault(name, now) >= _SECONDS_BETWEEN_LOG_LINES:
                self._logged_at[name] = now
                self._log("", f"{name}: {_described(progress)}")

    def _log(self, event: str, text: str) -> None:
        self._last_line_at = time.monotonic()
        count = f" [{self._count}]" if self._count else ""
        self.say(f"{time.strftime('%H:%M:%S')}{count} {event:6} {text}")


def _bar(name: str, progress: Progress | None) -> Table:
    row = Table.grid(padding=(0, 1))
    row.add_column(no_wrap=True)
    row.add_column(width=_BAR_WIDTH)
    bar = ProgressBar(progress.total, progress.done) if progress else ProgressBar(None)
    row.add_row(Text(name), bar, Text(_described(progress) if progress else ""))
    return row


@contextmanager
def display(task: str = "translate", has_bars: bool = True, verbose: bool = False) -> Iterator[Display]:
    live = None
    if has_bars and sys.stderr.isatty() and not (console := Console(stderr=True)).is_dumb_terminal:
        live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    with live or nullcontext():
        yield Display(live, task, verbose)


def _described(progress: Progress) -> str:
    count = f"{progress.done:,}/{progress.total:,}" if progress.total else f"{progress.done:,}"
    left = "" if progress.seconds_left is None else f"{duration(progress.seconds_left)} left"
    return ", ".join(filter(None, [f"{count} {progress.unit}", left, progress.note]))


def step_table(steps: list[StepStatus], labels: dict[str, str] | None = None) -> str:
    width = max(len(step.name) for step in steps)
    lines = []
    for step in steps:
        detail = _described(step.progress) if step.progress else step.detail.partition("\n")[0]
        if step.cluster_job and step.progress:
            detail = f"{step.detail}: {detail}"
        if step.seconds is not None:
            detail = duration(step.seconds)
        lines.append(f"{(labels or {}).get(step.state, step.state):9} {step.name:{width}}  {detail}".rstrip())
    return "\n".join(lines)


def _left_running(stopped: RunStatus) -> str:
    jobs = {step.cluster_job: step.name for step in stopped.steps if step.cluster_job}
    if not jobs:
        return "Stopped. Nothing is left running, and finished steps are kept: run again to go on."
    listed = "".join(f"  {job}  {name}\n" for job, name in jobs.items())
    advice = f"Run again to reattach, or end them: scancel {' '.join(jobs)}"
    return f"Stopped. Left running on Slurm:\n{listed}{advice}"
