"""A training's mutable folder. One file, renamed into place, holds all that a resume needs."""

import os
import zipfile
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel

from jhu_robust.engines import history
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.jobs import TrainJob
from jhu_robust.engines.settings import TrainingSettings
from jhu_robust.engines.sockeye.model_folder import checkpoint_name
from jhu_robust.errors import EngineError
from jhu_robust.files import written_aside

_FORMAT = 1
_STATE = "state.pt"
_DAMAGED = "damaged"


class Position(BaseModel):
    updates: int = 0
    epoch: int = 0
    batch: int = 0
    """The next one of this epoch."""
    target_tokens: int = 0
    loss_since_checkpoint: float = 0.0
    tokens_since_checkpoint: int = 0
    initial_perplexity: float = 0.0
    checkpoints: list[Checkpoint] = []

    def stopped_by(self, job: TrainJob) -> str | None:
        limit = history.update_limit(job.training, job.stopping)
        if limit and self.updates >= limit:
            return "max_updates" if limit == job.stopping.max_updates else "decay_updates"
        if job.stopping.max_epochs and self.epoch >= job.stopping.max_epochs:
            return "max_epochs"
        return history.stop_at_checkpoint(job.stopping, self.checkpoints)

    def is_past_the_limits_of(self, job: TrainJob) -> bool:
        limit, epochs = history.update_limit(job.training, job.stopping), job.stopping.max_epochs
        if (limit and self.updates > limit) or (epochs and (self.epoch, self.batch) > (epochs, 0)):
            return True
        return any(
            checkpoint.updates < self.updates
            and history.stop_at_checkpoint(job.stopping, self.checkpoints[:count])
            for count, checkpoint in enumerate(self.checkpoints, 1)
        )


class StateFolder:
    def __init__(self, job: TrainJob, device: torch.device) -> None:
        self._job = job
        self.path = job.state
        # Training cannot be wound back, so a smaller budget gets a folder of its own and loses nothing.
        while (saved := self._load(device)) and Position(**saved["position"]).is_past_the_limits_of(job):
            self.path /= "shorter"
        self.saved = saved
        self.path.mkdir(parents=True, exist_ok=True)
        for leftover in self.path.glob(".*.partial"):
            leftover.unlink(missing_ok=True)

    def checkpoint(self, updates: int) -> Path:
        return self.path / checkpoint_name(updates)

    def save(self, position: Position, weights: object, optimizer: object) -> None:
        """Checkpoints are written before this and removed after it, so a kill at any moment can resume."""
        state = {"format": _FORMAT, "settings": self._settings(), "position": position.model_dump()}
        with written_aside(self.path / _STATE) as aside, aside.open("wb") as stream:
            torch.save(state | {"weights": weights, "optimizer": optimizer}, stream)
            stream.flush()
            os.fsync(stream.fileno())
        kept = _kept(self.path, position, self._job.training.keep_best)
        for path in self.path.glob("params.*"):
            if path not in kept:
                path.unlink()

    def _settings(self) -> object:
        return self._job.model_dump(mode="json", include={"model", "training"}, exclude_defaults=True)

    def _load(self, device: torch.device) -> dict[str, Any] | None:
        if not (self.path / _STATE).exists():
            return None
        saved: dict[str, Any] = torch.load(self.path / _STATE, map_location=device, weights_only=True)
        if saved["format"] > _FORMAT:
            raise EngineError(f"{self.path} was written by a later release. Upgrade jhu-robust.")
        if saved["settings"] != self._settings():
            raise EngineError(
                f"This folder holds a training with other settings. Delete {self.path} to start again."
            )
        return saved


def set_aside_damage(folder: Path) -> list[str]:
    """A disk or a person can cause it. Starting again gives the same weights. Returns warnings."""
    for state in sorted(folder.rglob(_STATE)):
        if state.parent.name != _DAMAGED and not _can_resume(state):
            (aside := state.parent / _DAMAGED).mkdir(exist_ok=True)
            for path in state, *state.parent.glob("params.*"):
                path.replace(aside / path.name)
    return [
        f"its state or a checkpoint was damaged or deleted, so it started again. What was left is in {aside}."
        for aside in folder.rglob(_DAMAGED)
    ]


def _can_resume(state: Path) -> bool:
    if not _is_whole(state):
        return False
    saved = torch.load(state, map_location="cpu", weights_only=True, mmap=True)
    if saved["format"] > _FORMAT:
        return True  # not damage: it is refused with its own message
    keep_best = TrainingSettings(**saved["settings"]["training"]).keep_best
    kept = _kept(state.parent, Position(**saved["position"]), keep_best)
    return all(map(_is_whole, kept))


def _is_whole(path: Path) -> bool:
    """torch writes zip files, but does not check their checksums when it reads them."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (FileNotFoundError, EOFError, zipfile.BadZipFile):
        return False


def _kept(folder: Path, position: Position, keep_best: int) -> list[Path]:
    return [folder / checkpoint_name(best.updates) for best in history.best(position.checkpoints, keep_best)]
