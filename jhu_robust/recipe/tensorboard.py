"""A run's learning curves as TensorBoard events, in RUN/tensorboard/SYSTEM.

The driver writes them, so they also exist for trainings on a cluster, and for those that came from the cache.
"""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from jhu_robust.files import remove
from jhu_robust.results.training import CheckpointRow
from jhu_robust.training.train import CHECKPOINTS
from jhu_robust.workflow import RunStatus, Summary
from jhu_robust.workflow.fingerprint import digest

FOLDER = "tensorboard"


class CurveWriter:
    """Observes a run. `summary` gives the summary of a finished step, by its key."""

    def __init__(self, run: Path, summary: Callable[[str], Summary]) -> None:
        self._folder, self._summary = run / FOLDER, summary
        self._written: dict[str, Any] = {}

    def observe(self, status: RunStatus) -> None:
        curves: dict[str, list[CheckpointRow]] = {}
        for step in status.steps:
            if not (step.role and step.role.task == "train"):
                continue
            curve = step.progress.facts.get(CHECKPOINTS, []) if step.progress else []
            if step.key and step.state in ("cached", "done"):
                curve = self._summary(step.key).get("checkpoints", [])
            # A trial of a search is trained in several steps, each of which goes further.
            curves[step.role.subject] = max(curves.get(step.role.subject, []), curve, key=len)
        for system, curve in curves.items():
            if curve and curve != self._written.get(system):
                _write_curve(self._folder / system, curve)
                self._written[system] = curve


def _write_curve(folder: Path, curve: Sequence[CheckpointRow]) -> None:
    """TensorBoard reads files in the order of their names, so each addition is a file, named by its end."""

    def file_up_to(count: int) -> Path:
        return (
            folder
            / f"events.out.tfevents.{count:06d}.{digest([sorted(c.items()) for c in curve[:count]])[:12]}"
        )

    files = sorted(folder.glob("events.out.tfevents.*"))
    known = (
        next((count for count in range(len(curve), 0, -1) if file_up_to(count) in files), 0) if files else 0
    )
    # Whatever follows is from a training with other settings, or with a later end.
    for file in files[files.index(file_up_to(known)) + 1 :] if known else files:
        remove(file)
    if known < len(curve):
        _write_events(file_up_to(len(curve)), curve[known:])


def _write_events(file: Path, checkpoints: Sequence[CheckpointRow]) -> None:
    # tensorboardX and torch have simpler writers, but both would import torch into the driver.
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    file.parent.mkdir(parents=True, exist_ok=True)
    writer = RecordWriter(file.open("wb"))
    writer.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())
    for each in checkpoints:
        for tag, value in {
            "perplexity/validation": each["perplexity"],
            "perplexity/training": each["train_perplexity"],
            "loss/validation": math.log(each["perplexity"]),
            "loss/training": math.log(each["train_perplexity"]),
            "learning_rate": each["learning_rate"],
            "epochs": each["epochs"],
        }.items():
            event = Event(wall_time=time.time(), step=each["updates"])
            event.summary.value.add(tag=tag, simple_value=value)
            writer.write(event.SerializeToString())
    writer.close()
