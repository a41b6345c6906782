"""How times, progress and steps are put into words."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jhu_robust.workflow import Progress, RunStatus, StepStatus

_CAPTION_WIDTH = 110


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    hours, minutes = divmod(int(seconds) // 60, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {int(seconds) % 60:02} s"


def describe_progress(progress: Progress) -> str:
    count = f"{progress.done:,}/{progress.total:,}" if progress.total else f"{progress.done:,}"
    left = "" if progress.seconds_left is None else f"{duration(progress.seconds_left)} left"
    return ", ".join(filter(None, [f"{count} {progress.unit}", left, progress.note]))


def step_table(steps: list[StepStatus], labels: dict[str, str] | None = None) -> str:
    width = max(len(step.name) for step in steps)
    lines = []
    for step in steps:
        detail = describe_progress(step.progress) if step.progress else step.detail.partition("\n")[0]
        if step.cluster_job and step.progress:
            detail = f"{step.detail}: {detail}"
        if step.seconds is not None:
            detail = duration(step.seconds)
        lines.append(f"{(labels or {}).get(step.state, step.state):9} {step.name:{width}}  {detail}".rstrip())
    return "\n".join(lines)


def left_running(stopped: RunStatus) -> str:
    jobs = {step.cluster_job: step.name for step in stopped.steps if step.cluster_job}
    if not jobs:
        return "Stopped. Nothing is left running, and finished steps are kept: run again to go on."
    listed = "".join(f"  {job}  {name}\n" for job, name in jobs.items())
    advice = f"Run again to reattach, or end them: scancel {' '.join(jobs)}"
    return f"Stopped. Left running on Slurm:\n{listed}{advice}"


def size(megabytes: float) -> str:
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def wrapped(caption: str) -> str:
    """Breaks lines only at spaces, so that a path or a signature can still be copied."""
    return textwrap.fill(caption, _CAPTION_WIDTH, break_long_words=False, break_on_hyphens=False)


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
