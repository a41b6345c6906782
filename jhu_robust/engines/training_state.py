"""A training's mutable folder. One file, renamed into place, holds all that a resume needs."""

import json
import os
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from jhu_robust import format_1
from jhu_robust.engines import history
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import CorpusStatistics, EpochParts, TrainingJob
from jhu_robust.engines.model_files import checkpoint_name
from jhu_robust.errors import EngineError
from jhu_robust.files import sha256, written_aside

_FORMAT = 3
_STATE = "state.npz"
_HEADER = "header.json"
_DAMAGED = "damaged"

Arrays = Mapping[str, NDArray[Any]]


class Position(BaseModel):
    statistics: CorpusStatistics
    """They are those of the first epoch's text, so the model is the same wherever a training resumes."""
    counted: int | None = None
    """The pair of that epoch up to which they reach. Before format 3, an epoch was always read whole."""
    updates: int = 0
    epoch: int = 0
    start: int = 0
    """The pair of this epoch at which the current part starts."""
    batch: int = 0
    """The number of the next batch of this part."""
    target_tokens: int = 0
    loss_since_checkpoint: float = 0.0
    tokens_since_checkpoint: int = 0
    initial_perplexity: float = 0.0
    checkpoints: list[Checkpoint] = []

    def move_into(self, parts: EpochParts) -> None:
        """For a training that has read whole epochs: goes on with the part that is as far into the epoch."""
        share = self.target_tokens / self.statistics.num_tokens_target - self.epoch if self.batch else 0
        part = parts.part(self.epoch, 0)
        while part.end < parts.pairs and part.end <= share * parts.pairs:
            part = parts.after(part)
        self.start, self.batch, self.counted = part.start, 0, parts.pairs

    def stopped_by(self, job: TrainingJob) -> str | None:
        limit = history.update_limit(job.training, job.stopping)
        if limit and self.updates >= limit:
            return "max_updates" if limit == job.stopping.max_updates else "decay_updates"
        if job.stopping.max_epochs and self.epoch >= job.stopping.max_epochs:
            return "max_epochs"
        return history.stop_at_checkpoint(job.stopping, self.checkpoints)

    def is_past_the_limits_of(self, job: TrainingJob) -> bool:
        limit, epochs = history.update_limit(job.training, job.stopping), job.stopping.max_epochs
        place = self.epoch, self.start, self.batch
        if (limit and self.updates > limit) or (epochs and place > (epochs, 0, 0)):
            return True
        return any(
            checkpoint.updates < self.updates
            and history.stop_at_checkpoint(job.stopping, self.checkpoints[:count])
            for count, checkpoint in enumerate(self.checkpoints, 1)
        )


class StateFolder:
    def __init__(self, job: TrainingJob) -> None:
        self._job = job
        self.path = job.state
        self._checksums: dict[str, str] = {}
        # Training cannot be wound back, so a smaller budget gets a folder of its own and loses nothing.
        while (position := self._read_position()) and position.is_past_the_limits_of(job):
            self.path /= "shorter"
        if position and position.counted is None and job.parts:
            position.move_into(job.parts)
        self.position = position
        self.path.mkdir(parents=True, exist_ok=True)
        for leftover in self.path.glob(".*.partial"):
            leftover.unlink(missing_ok=True)

    def checkpoint(self, updates: int) -> Path:
        return self.path / checkpoint_name(updates)

    def add_checkpoint(self, updates: int, write: Callable[[Path], None]) -> None:
        _write_durably(self.checkpoint(updates), write)
        self._checksums[checkpoint_name(updates)] = sha256(self.checkpoint(updates))

    def load(self, restore: Callable[[Arrays], None]) -> None:
        with np.load(self.path / _STATE, allow_pickle=False) as arrays:
            restore(arrays)

    def save(self, position: Position, arrays: Arrays) -> None:
        """Checkpoints are written before this and removed after it, so a kill at any moment can resume."""
        best = history.best(position.checkpoints, self._job.training.keep_best)
        kept = {name: self._checksums[name] for name in (checkpoint_name(each.updates) for each in best)}
        header = {"format": _FORMAT, "settings": self._settings(), "position": position.model_dump()}

        def write(path: Path) -> None:
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr(_HEADER, json.dumps(header | {"checksums": kept}))
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)

        _write_durably(self.path / _STATE, write)
        for path in self.path.glob("params.*"):
            if path.name not in kept:
                path.unlink()

    def _settings(self, stored_format: int = _FORMAT) -> object:
        sections = {"model": self._job.model, "training": self._job.training}
        if stored_format == format_1.FORMAT:
            return {name: format_1.shortened(section) for name, section in sections.items()}
        return {name: section.model_dump(mode="json") for name, section in sections.items()}

    def _read_position(self) -> Position | None:
        if not (self.path / _STATE).exists():
            return None
        header = _read_header(self.path / _STATE)
        if header["format"] > _FORMAT:
            raise EngineError(f"{self.path} was written by a later release. Upgrade jhu-robust.")
        if header["settings"] != self._settings(header["format"]):
            raise EngineError(
                f"This folder holds a training with other settings. Delete {self.path} to start again."
            )
        self._checksums = header["checksums"]
        return Position(**header["position"])


def set_aside_damage(folder: Path) -> list[str]:
    """Moves away each state that cannot resume, and gives warnings. Starting again gives the same weights."""
    for state in sorted(folder.rglob(_STATE)):
        if state.parent.name != _DAMAGED and not _can_resume(state):
            (aside := state.parent / _DAMAGED).mkdir(exist_ok=True)
            for path in state, *state.parent.glob("params.*"):
                path.replace(aside / path.name)
    return [
        "its state or a checkpoint was damaged or deleted, so the training restarted from the beginning. "
        f"The old files are in {aside}."
        for aside in folder.rglob(_DAMAGED)
    ]


def _can_resume(state: Path) -> bool:
    try:
        with zipfile.ZipFile(state) as archive:
            if archive.testzip():
                return False
        header = _read_header(state)
        if header["format"] > _FORMAT:
            return True  # not damage: it is refused with its own message
        return all(sha256(state.with_name(name)) == known for name, known in header["checksums"].items())
    except (FileNotFoundError, EOFError, KeyError, zipfile.BadZipFile):
        return False


def _read_header(state: Path) -> dict[str, Any]:
    with zipfile.ZipFile(state) as archive:
        return dict(json.loads(archive.read(_HEADER)))


def _write_durably(path: Path, write: Callable[[Path], None]) -> None:
    with written_aside(path) as aside:
        write(aside)
        with aside.open("r+b") as stream:
            os.fsync(stream.fileno())
