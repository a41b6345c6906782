"""What a pair scorer is. docs/python.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from jhu_robust.engines import Listener
from jhu_robust.filtering.settings import EncoderSettings
from jhu_robust.languages import Pair
from jhu_robust.system import System

Rejection = Literal["empty", "copy", "mojibake", "wrong-language", "too-long", "different-numbers"]


class PairScore(NamedTuple):
    """A pair scorer's verdict on one pair."""

    score: float
    """The score, from 0 to 1, where higher is better. A rejected pair has 0."""
    forward: float | None = None
    """The loss per token under the forward model, if the scorer has one. `reverse` is the reverse model's."""
    reverse: float | None = None
    rejection: Rejection | None = None
    """Why the pair was set aside, if it was."""


@dataclass(frozen=True)
class PairScorerSetup:
    """All that a pair scorer is made from."""

    pair: Pair
    systems: Sequence[System] = ()
    """The forward and the reverse system, for a scorer that has `needs_systems`."""
    threads: int = 1
    encoder: EncoderSettings = EncoderSettings()  # noqa: RUF009
    """The sentence encoder to load, for a scorer whose `uses_an_encoder` is true."""
    numbers_agree: bool = False
    """Whether a first pass has set aside the pairs whose numbers differ."""


class PairScorer(ABC):
    """Says how likely each pair of a bitext is to be a good translation. Only `score` must be written."""

    needs_systems: ClassVar[bool] = False
    uses_an_encoder: ClassVar[bool] = False
    usual_threshold: ClassVar[float | None] = 0.1
    """Pairs that score above it are kept, unless the user chooses otherwise. With None, the threshold is
    the score that only a tenth of mismatched pairs of the corpus exceed.
    """
    # Dual cross-entropy falls off exponentially with the loss, so these do too.
    levels: ClassVar[tuple[float, ...]] = (
        0.0,
        *(n / 10**power for power in (5, 4, 3, 2, 1) for n in (1, 2, 5)),
        1.0,
    )
    """The edges of the bars in the report's histogram, from 0 to 1."""

    def __init__(self, setup: PairScorerSetup) -> None:
        self.setup = setup

    @classmethod
    def tools(cls) -> dict[str, str]:
        """The versions of the libraries that shape its scores. A change makes a run score again."""
        return {}

    @classmethod
    def obstacle(cls) -> str | None:
        """Gives a sentence on what must be installed before the scorer can work, or None if it is ready."""
        return None

    @abstractmethod
    def score(self, pairs: Sequence[tuple[str, str]], listener: Listener | None) -> Iterable[PairScore]:
        """Gives a score for each pair, in order. It gets only pairs that pass the `PassSettings`."""
