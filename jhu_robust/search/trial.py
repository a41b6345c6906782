"""What is known of a trial, and what can be asked of it next."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

TrialState = Literal["waiting", "paused", "pruned", "finished", "failed"]


class Order(NamedTuple):
    number: int
    checkpoints: int | None
    """Train up to here; None is to the end."""
    scored: bool = False
    """Then measure its BLEU."""


@dataclass(frozen=True)
class Trial:
    number: int
    settings: dict[str, Any]
    vocabulary: str
    state: TrialState = "waiting"
    curve: list[float] = field(default_factory=list)
    """Validation perplexity at each checkpoint."""
    has_ended: bool = False
    """Its training has met a limit of its own."""
    bleu: float | None = None
    """On the validation sets that choose, where its training now stands."""
    bleu_all: float | None = None
    first_bleu: float | None = None
    """What TPE learns from: every trial has it after the same number of checkpoints."""
    failure: str | None = None

    @property
    def name(self) -> str:
        return f"trial-{self.number:02d}"

    def trained(self, order: Order, curve: Sequence[float]) -> "Trial":
        has_ended = order.checkpoints is None or len(curve) < order.checkpoints
        return replace(self, state="paused", curve=list(curve), has_ended=has_ended, bleu=None, bleu_all=None)

    def scored(self, order: Order, bleu: float, bleu_all: float | None = None) -> "Trial":
        state: TrialState = "finished" if order.checkpoints is None else self.state
        first = bleu if self.first_bleu is None else self.first_bleu
        return replace(self, state=state, bleu=bleu, bleu_all=bleu_all, first_bleu=first)

    def failed(self, cause: str) -> "Trial":
        return replace(self, state="failed", failure=cause, bleu=None, bleu_all=None)
