"""What is known of a trial, and what can be asked of it next."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

TrialState = Literal["waiting", "paused", "pruned", "finished", "failed"]

ENQUEUED = "enqueued"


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
    """What TPE learns from. It is measured at the first rung."""
    failure: str | None = None
    first_checkpoint: int | None = None
    """Where `first_bleu` was measured, if that was at a first rung."""
    implied: dict[str, Any] = field(default_factory=dict)
    """The values that it took from the recipe, for settings that only other trials have drawn."""
    origin: str | None = None
    """The sampler that drew it, or `enqueued`."""
    is_protected: bool = False
    """A trial that is enqueued, or that the recipe names, is never stopped early."""

    @property
    def name(self) -> str:
        return f"trial-{self.number:02d}"

    @property
    def all_settings(self) -> dict[str, Any]:
        return dict(sorted((self.implied | self.settings).items()))

    def trained(self, order: Order, curve: Sequence[float]) -> "Trial":
        is_new, stays_pruned = self.state == "waiting", self.state == "pruned" and order.checkpoints
        return replace(
            self,
            state="pruned" if stays_pruned else "paused",
            curve=list(curve),
            has_ended=order.checkpoints is None or len(curve) < order.checkpoints,
            bleu=None,
            bleu_all=None,
            first_checkpoint=order.checkpoints if is_new and order.scored else self.first_checkpoint,
        )

    def scored(self, order: Order, bleu: float, bleu_all: float | None = None) -> "Trial":
        state: TrialState = "finished" if order.checkpoints is None else self.state
        first = bleu if self.first_bleu is None else self.first_bleu
        return replace(self, state=state, bleu=bleu, bleu_all=bleu_all, first_bleu=first)

    def failed(self, cause: str) -> "Trial":
        return replace(self, state="failed", failure=cause, bleu=None, bleu_all=None)
