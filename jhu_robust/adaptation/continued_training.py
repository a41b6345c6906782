"""Continued training (Khayrallah et al. 2018): the second stage of the JHU systems."""

from dataclasses import dataclass
from pathlib import Path

from jhu_robust.system.training import Train
from jhu_robust.workflow import Input


@dataclass(frozen=True, eq=False)
class ContinuedTraining(Train):
    """Starts from the weights of `parent` with a new optimiser and schedule.

    `text` and `model` must be the parent's; the engine refuses anything else.
    """

    kind = "continue"

    parent: Input

    def initial_model(self) -> Path:
        return self.parent.path
