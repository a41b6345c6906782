"""How a search goes on when its recipe has changed. It only grows, for as long as its results compare."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from jhu_robust.search.space import Dimensions, keys_set_by
from jhu_robust.search.trial import ENQUEUED, Order, Template, Trial, keys_of, with_same_keys
from jhu_robust.workflow.fingerprint import digest

_CHANGES_SHOWN = 4
_LONGEST_VALUE_SHOWN = 70


@dataclass(frozen=True)
class Facts:
    """What the trials of one study have in common, by the recipe's keys."""

    training: dict[str, Any]
    """With any other value, the trials are other models."""
    scoring: dict[str, Any]
    """With any other value, the same trainings go on or are scored again."""


@dataclass(frozen=True)
class TrialRecord:
    trial: Trial
    order: Order | None = None
    """The last order that it has begun. A changed search completes that first, so no update is lost."""
    seconds: dict[str, float] = field(default_factory=dict)
    """The time of each part of its training, by the checkpoint that the part ran to."""
    stage_2: str | None = None
    """A digest of the settings with which it has been continued. That system stays while they do."""


@dataclass(frozen=True)
class Addition:
    """A trial that a user has put on the study from Python."""

    settings: dict[str, Any]
    is_enqueued: bool

    @property
    def label(self) -> str:
        return f"The trial with {self.settings}, which was added to the study from Python,"


@dataclass
class History:
    """One study of a run."""

    facts: Facts
    name: str = ""
    """Its name in the journal, once it has one."""
    cause: str = ""
    """The change that began it."""
    method: str = ""
    """A digest of the settings that draw and stop trials."""
    draws: str = ""
    """A digest of those among them that ask for other trials."""
    start: list[TrialRecord] = field(default_factory=list)
    """The trials when the method last changed. The plan is made from these, and so stays the same."""
    latest: list[TrialRecord] = field(default_factory=list)
    review: str | None = None
    """The key of the step that led to `latest`."""
    requests: list[dict[str, Any]] = field(default_factory=list)
    """The settings that were enqueued on the study from Python."""
    refusals: list[str] = field(default_factory=list)
    best_ensembles: list[list[str]] = field(default_factory=list)
    """The members of each ensemble that has been the best system."""
    earlier_names: dict[str, str] = field(default_factory=dict)
    """The studies that hold the same trials with other scores, by a digest of how they were scored."""

    @property
    def trials(self) -> list[Trial]:
        return [record.trial for record in self.latest]

    @property
    def begun(self) -> list[TrialRecord]:
        """Without the trials at the end that were drawn but never begun."""
        last = max((record.trial.number for record in self.latest if record.order), default=-1)
        return self.latest[: last + 1]

    @property
    def notes(self) -> dict[str, Any]:
        """What its study in the journal says about it."""
        return {"began because": self.cause, "refused": self.refusals}

    def has_answered(self, addition: Addition) -> bool:
        """Whether the search has taken the trial up, or refused it."""
        is_refused = any(refusal.startswith(addition.label) for refusal in self.refusals)
        return is_refused or (addition.is_enqueued and addition.settings in self.requests)

    def changes(self, facts: Facts, dimensions: Dimensions) -> "Changes":
        """A setting that is searched, or that no trial has taken from the recipe, changes no result."""

        def is_varied(change: Change) -> bool:
            trials = [record.trial for record in self.begun]
            is_unused = trials and not any(_follows_the_recipe(trial, change) for trial in trials)
            return bool(is_unused) or change.key in keys_set_by(dimensions)

        training = _differences(self.facts.training, facts.training)
        scoring = _differences(self.facts.scoring, facts.scoring)
        return Changes(
            [change for change in training if not is_varied(change)],
            [change for change in scoring if not is_varied(change)],
            list(filter(is_varied, training + scoring)),
        )

    def keep_values(self, changes: Iterable["Change"]) -> None:
        """The trials keep the values that they were trained with."""
        for key, old, _ in changes:
            self.latest = [
                record
                if key in keys_set_by(record.trial.all_settings)
                else replace(record, trial=replace(record.trial, implied=record.trial.implied | {key: old}))
                for record in self.latest
            ]

    def score_again(self, changes: Sequence["Change"], facts: Facts) -> None:
        """Moves the trials to the study for these facts, which they may have been in before."""
        # A limit leaves what was measured at the first rung as it is.
        are_limits = all(change.key.startswith("training.") for change in changes)

        def unscored(trial: Trial) -> Trial:
            followed = {change.key for change in changes if _follows_the_recipe(trial, change)}
            implied = {key: value for key, value in trial.implied.items() if key not in followed}
            trial = replace(trial, curve=[], bleu=None, bleu_all=None, implied=implied)
            return trial if are_limits else replace(trial, first_bleu=None, first_checkpoint=None)

        self.latest = [replace(record, trial=unscored(record.trial), stage_2=None) for record in self.latest]
        self.earlier_names[digest(self.facts.scoring)] = self.name
        self.name, self.best_ensembles = self.earlier_names.get(digest(facts.scoring), ""), []
        self.cause = in_words(changes)

    def start_again(
        self, picked: Sequence[dict[str, Any]], dimensions: Dimensions, template: Template
    ) -> None:
        """From now on the plan starts at the trials that have begun, and at those that are hand-picked."""
        records = self.begun
        keys = keys_of((record.trial for record in records), [*dimensions, *(k for p in picked for k in p)])
        trials = with_same_keys([record.trial for record in records], keys, template)
        for settings in picked:
            whole = template.completed(settings, keys)
            same = next((trial for trial in trials if trial.all_settings == whole), None)
            if same:
                trials[same.number] = replace(same, is_protected=True)
            else:
                new = Trial(len(trials), settings, "", origin=ENQUEUED, is_protected=True)
                trials += with_same_keys([new], keys, template)
        kept = [replace(record, trial=trial) for record, trial in zip(records, trials, strict=False)]
        self.start = self.latest = kept + list(map(TrialRecord, trials[len(kept) :]))
        self.review = None


class Change(NamedTuple):
    key: str
    old: Any
    new: Any


class Changes(NamedTuple):
    of_training: list[Change]
    of_scoring: list[Change]
    of_varied_settings: list[Change]


def in_words(changes: Sequence[Change]) -> str:
    shown = [
        f"{key} was {_shown(old)} and is now {_shown(new)}" for key, old, new in changes[:_CHANGES_SHOWN]
    ]
    more = len(changes) - len(shown)
    return "; ".join(shown + ([f"{more} more settings differ"] if more else []))


def _follows_the_recipe(trial: Trial, change: Change) -> bool:
    """Whether the trial has the setting's old value only because the recipe had it."""
    implied = (value for key, value in trial.implied.items() if change.key in keys_set_by([key]))
    return change.key not in keys_set_by(trial.settings) and next(implied, change.old) == change.old


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    """A key that only one of them has is a setting of another release, or part of a change that is listed."""
    return [Change(key, old[key], value) for key, value in new.items() if key in old and old[key] != value]


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE_SHOWN else f"{text[:_LONGEST_VALUE_SHOWN]}..."
