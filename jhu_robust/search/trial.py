"""What is known of a trial, what can be asked of it next, and how trials compare."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal, NamedTuple, Protocol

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


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """Gives the finished trials, best first by validation BLEU."""
    return sorted((trial for trial in trials if trial.state == "finished"), key=lambda t: -(t.bleu or 0))


def by_vocabulary(trials: Iterable[Trial]) -> list[list[Trial]]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.vocabulary, []).append(trial)
    return list(groups.values())


def best_sharing_a_vocabulary(trials: Iterable[Trial], size: int) -> list[Trial]:
    """Gives the `size` trials of one vocabulary with the highest mean BLEU, or as many as there are."""
    groups = [group[:size] for group in by_vocabulary(ranked(trials))]
    return max(groups, key=lambda group: (len(group), fmean(trial.bleu or 0 for trial in group)))


def finalists(trials: Iterable[Trial], top: int, ensemble: int) -> list[Trial]:
    """Gives the `top` best trials, and any more that it takes to have both ensembles among them."""
    finished = ranked(trials)
    members = best_sharing_a_vocabulary(finished, ensemble)
    return [trial for place, trial in enumerate(finished) if place < max(top, ensemble) or trial in members]


class Template(Protocol):
    """What a search needs to know of the system that its trials vary."""

    def obstacle(self, settings: dict[str, Any]) -> str | None:
        """Why no system can have these settings together, or None if one can."""

    def completed(self, settings: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
        """The settings, sorted, with the system's own value for each further key."""


def keys_of(trials: Iterable[Trial], further: Iterable[str] = ()) -> set[str]:
    return {*further, *(key for trial in trials for key in trial.all_settings)}


def with_same_keys(trials: Sequence[Trial], keys: Iterable[str], template: Template) -> list[Trial]:
    """Trials from other spaces become comparable once each has a value for every key that any has."""
    keys, complete = keys_of(trials, keys), []
    for trial in trials:
        whole = template.completed(trial.all_settings, keys)
        implied = {key: value for key, value in whole.items() if key not in trial.settings}
        complete.append(replace(trial, implied=implied, vocabulary=vocabulary_of(whole)))
    return complete


def vocabulary_of(settings: dict[str, Any]) -> str:
    """Gives a name that is equal for trials whose perplexities are over the same tokens."""
    shaping = (key for key in settings if key.startswith("text.") or key == "model.max_length")
    return ", ".join(f"{key}={settings[key]}" for key in shaping)
