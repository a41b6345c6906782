"""What is known of a trial, and what can be asked of it next."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

TrialState = Literal["waiting", "paused", "pruned", "finished", "failed"]

ENQUEUED = "enqueued"


class Order(NamedTuple):
    """An instruction to train a trial up to a checkpoint, or to its end, and whether to score it there."""

    number: int
    checkpoints: int | None
    """The checkpoint up to which the trial is trained, or None to train it to its end."""
    scored: bool = False
    """Whether the trial's BLEU is measured afterwards."""


@dataclass(frozen=True)
class Trial:
    """One set of searched settings, with how far it has been trained and what it has scored."""

    number: int
    settings: dict[str, Any]
    vocabulary: str
    state: TrialState = "waiting"
    curve: list[float] = field(default_factory=list)
    """Validation perplexity at each checkpoint."""
    has_ended: bool = False
    """Whether its training has reached one of its own limits, rather than being paused by the search."""
    bleu: float | None = None
    """Its BLEU at its latest checkpoint, on the validation sets by which trials are chosen."""
    bleu_all: float | None = None
    first_bleu: float | None = None
    """Its BLEU at the first rung, from which the TPE sampler learns."""
    failure: str | None = None
    first_checkpoint: int | None = None
    """The checkpoint at which `first_bleu` was measured, if that was a first rung."""
    implied: dict[str, Any] = field(default_factory=dict)
    """The values that it took from the recipe, for settings that only other trials have drawn."""
    origin: str | None = None
    """The sampler that drew it, or `enqueued`."""
    is_protected: bool = False
    """Whether the trial is never stopped early, because it was enqueued or the recipe names it."""

    @property
    def name(self) -> str:
        return f"trial-{self.number:02d}"

    @property
    def all_settings(self) -> dict[str, Any]:
        return dict(sorted((self.implied | self.settings).items()))

    def trained(self, order: Order, curve: Sequence[float]) -> "Trial":
        """Gives the trial after an order has been carried out, with its validation perplexities so far."""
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
        """Gives the trial with its BLEU on the choosing validation sets, and on all of them."""
        state: TrialState = "finished" if order.checkpoints is None else self.state
        first = bleu if self.first_bleu is None else self.first_bleu
        return replace(self, state=state, bleu=bleu, bleu_all=bleu_all, first_bleu=first)

    def failed(self, cause: str) -> "Trial":
        """Gives the trial as failed, with the cause."""
        return replace(self, state="failed", failure=cause, bleu=None, bleu_all=None)
