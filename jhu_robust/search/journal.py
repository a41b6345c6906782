"""A search's trials as an Optuna study in a journal file. Users may add to it only by enqueuing."""

import threading
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from optuna.storages import BaseStorage, JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState, create_trial

from jhu_robust.errors import InputError
from jhu_robust.search.history import Addition, History
from jhu_robust.search.sampling import as_parameters, covering, importances
from jhu_robust.search.space import Dimensions
from jhu_robust.search.trial import Trial

IMPORTANCES = "importances"
FIRST_BLEU = "BLEU at the first rung"
FIRST_CHECKPOINT = "first rung"
FIRST_SECONDS = "seconds to the first rung"

_REQUESTED = "fixed_params"
_ENDS = {"pruned": TrialState.PRUNED, "finished": TrialState.COMPLETE, "failed": TrialState.FAIL}


class _Backend(JournalFileBackend):
    """Optuna dates a change of state by the clock, but a paused trial does not train while it waits."""

    def __init__(self, path: Path) -> None:
        # Each record is one append, and a lock file that outlived a killed writer would stall the next.
        lock: Any = threading.Lock()
        super().__init__(str(path), lock)
        self.dates: dict[str, datetime] = {}

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        dates = {
            key: date.astimezone(UTC).isoformat(timespec="microseconds") for key, date in self.dates.items()
        }
        super().append_logs([log | {key: dates[key] for key in dates if log.get(key)} for log in logs])


class Journal:
    def __init__(self, path: Path) -> None:
        self._backend = _Backend(path)
        try:
            self._storage = JournalStorage(self._backend)
        except (ValueError, KeyError, TypeError, AssertionError) as error:
            raise InputError(f"{path} is damaged. Run its recipe again, which writes it anew.") from error

    @property
    def names(self) -> list[str]:
        return [study.study_name for study in self._storage.get_all_studies()]

    def trials(self, name: str) -> list[FrozenTrial]:
        return self._storage.get_all_trials(self._id(name), deepcopy=False) if name in self.names else []

    def notes(self, name: str) -> dict[str, Any]:
        return self._storage.get_study_user_attrs(self._id(name))

    def additions(self, name: str, own_trials: int) -> list[Addition]:
        """Gives what users have put on a study, of which the run has written the first `own_trials`."""
        return list(filter(None, (_as_addition(trial, own_trials) for trial in self.trials(name))))

    def contradicts(self, name: str, trials: Sequence[Trial]) -> bool:
        """Whether the study has another result for the same work."""
        return any(map(_has_other_results, self.trials(name), trials))

    def record(
        self, history: History, trials: Sequence[Trial], dimensions: Dimensions, own_trials: int
    ) -> None:
        """Brings the history's study up to date. What a user has added stays until it is answered."""

        def is_unanswered(trial: FrozenTrial) -> bool:
            addition = _as_addition(trial, max(own_trials, len(trials)))
            return addition is not None and not history.has_answered(addition)

        name, space, former = history.name, covering(dimensions, trials), self.trials(history.name)
        fits = all(_can_become(old, trial, space) for old, trial in zip(former, trials, strict=False))
        is_kept = name in self.names and fits and all(map(is_unanswered, former[len(trials) :]))
        # Optuna can neither reopen a trial nor widen a list of choices, so then the study is written anew.
        study = self._id(name) if is_kept else self._empty_study(name)
        for trial in trials[len(self.trials(name)) :]:
            waiting = create_trial(state=TrialState.WAITING, **as_parameters(trial, space))
            self._storage.create_new_trial(study, waiting)
        for trial, stored in zip(trials, self.trials(name), strict=False):
            if not stored.state.is_finished() and trial.state != "waiting":
                old = former[trial.number] if trial.number < len(former) else stored
                seconds = history.latest[trial.number].seconds
                self._backend.dates = _dates(old, trial, sum(seconds.values()))
                self._update(study, trial, stored, space, seconds)
        self._backend.dates = {}
        for added in filter(is_unanswered, () if is_kept else former):
            self._storage.create_new_trial(study, added)
        known = self.notes(name)
        for key, value in (history.notes | {IMPORTANCES: importances(dimensions, trials)}).items():
            if value != known.get(key, type(value)()):
                self._storage.set_study_user_attr(study, key, value)

    def _id(self, name: str) -> int:
        return self._storage.get_study_id_from_name(name)

    def _empty_study(self, name: str) -> int:
        notes = {}
        if name in self.names:
            notes = self.notes(name)
            self._storage.delete_study(self._id(name))
        return create_study(self._storage, name, "validation BLEU", notes)

    def _update(
        self, study: int, trial: Trial, old: FrozenTrial, dimensions: Dimensions, seconds: Mapping[str, float]
    ) -> None:
        storage = self._storage
        identity = storage.get_trial_id_from_study_id_trial_number(study, old.number)
        if old.state == TrialState.WAITING:
            storage.set_trial_state_values(identity, TrialState.RUNNING)
        wanted = as_parameters(trial, dimensions)
        for key, distribution in wanted["distributions"].items():
            if key not in old.params:
                storage.set_trial_param(
                    identity, key, distribution.to_internal_repr(wanted["params"][key]), distribution
                )
        for checkpoint, perplexity in enumerate(trial.curve, 1):
            if checkpoint not in old.intermediate_values:
                storage.set_trial_intermediate_value(identity, checkpoint, perplexity)
        notes = {"checkpoints": len(trial.curve), "BLEU": trial.bleu, "failure": trial.failure}
        notes |= {"origin": trial.origin}
        if trial.first_checkpoint:
            notes |= {FIRST_BLEU: trial.first_bleu, FIRST_CHECKPOINT: trial.first_checkpoint}
            notes[FIRST_SECONDS] = seconds.get(str(trial.first_checkpoint))
        for key, value in notes.items():
            if value is not None and value != old.user_attrs.get(key):
                storage.set_trial_user_attr(identity, key, value)
        if end := _end_of(trial):
            storage.set_trial_state_values(identity, end, None if trial.bleu is None else [trial.bleu])


def create_study(storage: BaseStorage, name: str, metric: str, notes: Mapping[str, Any]) -> int:
    study = storage.create_new_study([StudyDirection.MAXIMIZE], name)
    storage.set_study_system_attr(study, "study:metric_names", [metric])
    for key, value in notes.items():
        storage.set_study_user_attr(study, key, value)
    return study


def _as_addition(trial: FrozenTrial, own_trials: int) -> Addition | None:
    if (requested := _requested_settings(trial)) is not None:
        return Addition(requested, is_enqueued=True)
    return Addition(trial.params, is_enqueued=False) if trial.number >= own_trials else None


def _requested_settings(trial: FrozenTrial) -> dict[str, Any] | None:
    """What `Study.enqueue_trial` was given, if the trial is still waiting for a run to take it up."""
    is_waiting = trial.state == TrialState.WAITING and not trial.params
    return trial.system_attrs.get(_REQUESTED) if is_waiting else None


def _end_of(trial: Trial) -> TrialState | None:
    """Optuna takes a trial's value together with its end, so the end waits for the score."""
    return _ENDS.get(trial.state) if trial.bleu is not None or trial.state == "failed" else None


def _can_become(old: FrozenTrial, trial: Trial, dimensions: Dimensions) -> bool:
    if (requested := _requested_settings(old)) is not None:
        return requested.items() <= trial.all_settings.items()
    if {"params": old.params, "distributions": old.distributions} != as_parameters(trial, dimensions):
        return False
    if _has_other_results(old, trial):
        return False
    goes_on = len(trial.curve) > len(old.intermediate_values) or _end_of(trial) not in (None, old.state)
    return not (old.state.is_finished() and goes_on)


def _has_other_results(old: FrozenTrial, trial: Trial) -> bool:
    if not old.params or any(
        trial.all_settings.get(key, value) != value for key, value in old.params.items()
    ):
        return False
    has_other_curve = any(old.intermediate_values.get(n, p) != p for n, p in enumerate(trial.curve, 1))
    return has_other_curve or (old.state == _end_of(trial) and old.value != trial.bleu)


def _dates(old: FrozenTrial, trial: Trial, seconds: float) -> dict[str, datetime]:
    """A trial lasts for as long as it has trained."""
    duration = timedelta(seconds=seconds)
    start = old.datetime_start or datetime.now() - duration
    known_end = old.datetime_complete if old.state == _end_of(trial) else None
    return {"datetime_start": start, "datetime_complete": known_end or start + duration}
