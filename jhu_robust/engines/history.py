"""What follows from a training's checkpoints: the learning rate, the best ones, and when to stop.

These are pure functions of the history, so a resumed training has no counters to get wrong.
"""

import math
from collections.abc import Sequence

from jhu_robust.engines.settings import StoppingSettings, TrainingSettings
from jhu_robust.settings import Settings


class Checkpoint(Settings):
    """The state of a training at one validation."""

    updates: int
    epochs: float
    perplexity: float
    """The perplexity on validation data, per target token and without label smoothing."""
    train_perplexity: float
    learning_rate: float


def best(history: Sequence[Checkpoint], count: int) -> list[Checkpoint]:
    return sorted(history, key=lambda checkpoint: checkpoint.perplexity)[:count]


def checkpoints_since_best(history: Sequence[Checkpoint]) -> int:
    return len(history) - 1 - history.index(best(history, 1)[0]) if history else 0


def learning_rate(settings: TrainingSettings, update: int, history: Sequence[Checkpoint]) -> float:
    """For the update with this number, counted from 1."""
    rate = settings.learning_rate
    if update <= settings.warmup:
        return rate * update / settings.warmup
    if settings.schedule == "inverse_sqrt":
        return rate * math.sqrt(settings.warmup / update)
    if settings.schedule == "linear" and settings.decay_updates:
        return rate * (settings.decay_updates + 1 - update) / (settings.decay_updates - settings.warmup)
    if settings.schedule == "plateau":
        return rate * settings.plateau_factor ** _plateaus(settings, history)
    return rate


def update_limit(settings: TrainingSettings, stopping: StoppingSettings) -> int | None:
    limits = [stopping.max_updates, settings.decay_updates if settings.schedule == "linear" else None]
    return min(filter(None, limits), default=None)


def checkpoint_interval(settings: TrainingSettings, per_epoch: int) -> int:
    """Gives the number of updates between two checkpoints, where an epoch has `per_epoch` updates."""
    return per_epoch if settings.checkpoint_every == "epoch" else settings.checkpoint_every


def nearest_limit(settings: TrainingSettings, stopping: StoppingSettings, per_epoch: int) -> int | None:
    """Gives the update at which the first fixed limit ends the training, if it has any."""
    limits = [
        update_limit(settings, stopping),
        stopping.max_epochs and stopping.max_epochs * per_epoch,
        stopping.max_checkpoints and stopping.max_checkpoints * checkpoint_interval(settings, per_epoch),
    ]
    return min(filter(None, limits), default=None)


def scheduled_checkpoints(settings: TrainingSettings, stopping: StoppingSettings) -> int | None:
    """How many fit within the limit on epochs or updates, whichever the checkpoints are counted in."""
    every, updates = settings.checkpoint_every, update_limit(settings, stopping)
    return stopping.max_epochs if every == "epoch" else updates and math.ceil(updates / every)


def stop_at_checkpoint(stopping: StoppingSettings, history: Sequence[Checkpoint]) -> str | None:
    """The limit, if any, that ends the training at the last of these checkpoints."""
    if stopping.patience and checkpoints_since_best(history) >= stopping.patience:
        return "patience"
    if stopping.max_checkpoints and len(history) >= stopping.max_checkpoints:
        return "max_checkpoints"
    return None


def _plateaus(settings: TrainingSettings, history: Sequence[Checkpoint]) -> int:
    plateaus, stalled, lowest = 0, 0, math.inf
    for checkpoint in history:
        stalled = 0 if checkpoint.perplexity < lowest else stalled + 1
        lowest = min(lowest, checkpoint.perplexity)
        if stalled >= settings.plateau_patience and checkpoint.updates >= settings.warmup:
            plateaus, stalled = plateaus + 1, 0
    return plateaus
