"""What a pair scorer is. docs/extending.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from jhu_robust.engines import Listener
from jhu_robust.filtering.first_passes import Rejection
from jhu_robust.languages import Pair
from jhu_robust.system import System


class PairScore(NamedTuple):
    score: float
    """From 0 to 1, higher being better. A rejected pair has 0."""
    forward: float | None = None
    reverse: float | None = None
    rejection: Rejection | None = None


@dataclass(frozen=True)
class PairScorerSetup:
    pair: Pair
    systems: Sequence[System] = ()
    """The forward and the reverse system, for a scorer that has `needs_systems`."""
    threads: int = 1


class PairScorer(ABC):
    """Says how likely each pair of a bitext is to be a good translation. Only `score` must be written."""

    needs_systems: ClassVar[bool] = False

    def __init__(self, setup: PairScorerSetup) -> None:
        self.setup = setup

    @classmethod
    def tools(cls) -> dict[str, str]:
        """The versions of the libraries that shape its scores. A change makes a run score again."""
        return {}

    @abstractmethod
    def score(self, pairs: Sequence[tuple[str, str]], listener: Listener | None) -> Iterable[PairScore]:
        """One score for each pair, in order. The pairs have been through the first passes."""
