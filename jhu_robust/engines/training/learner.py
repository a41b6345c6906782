"""What an engine gives the training loop: a model with its optimiser, in one process or several."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from jhu_robust.engines.pairs import Pairs, Rows

Arrays = Mapping[str, NDArray[Any]]

_Value = TypeVar("_Value")


class Learner(Protocol):
    @property
    def parameters(self) -> int: ...

    def plan_batches(self, data: Pairs, random: np.random.Generator) -> list[Rows]:
        """Every pair once, in the order of an epoch."""

    def update(self, data: Pairs, batches: Sequence[Rows], number: int, seed: int, rate: float) -> float:
        """Returns the batches' summed loss, without label smoothing. `number` counts from 1."""

    def losses(self, data: Pairs) -> NDArray[np.float64]:
        """Each target's negative log-probability, without dropout or label smoothing."""

    def state(self) -> Arrays:
        """The weights and the optimiser's state."""

    def restore(self, state: Arrays) -> None: ...

    def write_weights(self, path: Path) -> None: ...

    def describe(self, folder: Path) -> None:
        """Makes a model of a folder that has only weights."""


class Processes:
    """Those of one training. Here there is only one."""

    rank = 0

    @property
    def leads(self) -> bool:
        """The leader alone speaks to the parent and writes files."""
        return self.rank == 0

    def from_leader(self, compute: Callable[[], _Value]) -> _Value:
        """One value for all, so that rounding cannot make them decide differently."""
        return compute()

    def wait_for_all(self) -> None:
        return
