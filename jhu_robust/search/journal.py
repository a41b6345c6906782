"""A search's trials as an Optuna study in a journal file. Only the run's driver writes it."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState, create_trial

from jhu_robust.search.sampling import distributions
from jhu_robust.search.settings import Choices
from jhu_robust.search.trial import Trial

SIGNS_OF_DAMAGE = (ValueError, KeyError, TypeError, AssertionError)
"""What Optuna raises on reading a damaged journal."""

_STATES = {
    "waiting": TrialState.WAITING,
    "paused": TrialState.RUNNING,
    "pruned": TrialState.PRUNED,
    "finished": TrialState.COMPLETE,
    "failed": TrialState.FAIL,
}


class NoLock:
    """There is one writer, and a lock file that outlived a killed one would stall the next."""

    def acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


class Journal:
    def __init__(self, path: Path, name: str, choices: Choices) -> None:
        _drop_torn_line(path)
        lock: Any = NoLock()
        self._storage = JournalStorage(JournalFileBackend(str(path), lock))
        self._name, self._distributions = name, distributions(choices)

    def record(self, trials: Sequence[Trial]) -> None:
        study = self._study_for(trials)
        stored = self._storage.get_all_trials(study, deepcopy=False)
        for trial in trials[len(stored) :]:
            template = create_trial(
                state=TrialState.WAITING, params=trial.settings, distributions=self._distributions
            )
            self._storage.create_new_trial(study, template)
        for trial, old in zip(trials, self._storage.get_all_trials(study, deepcopy=False), strict=True):
            if not old.state.is_finished() and trial.state != "waiting":
                self._update(
                    self._storage.get_trial_id_from_study_id_trial_number(study, old.number), trial, old
                )

    def _update(self, identity: int, trial: Trial, old: FrozenTrial) -> None:
        storage, state = self._storage, _STATES[trial.state]
        if old.state == TrialState.WAITING:
            storage.set_trial_state_values(identity, TrialState.RUNNING)
        for checkpoint, perplexity in enumerate(trial.curve, 1):
            if checkpoint not in old.intermediate_values:
                storage.set_trial_intermediate_value(identity, checkpoint, perplexity)
        notes = {"checkpoints": len(trial.curve), "BLEU": trial.bleu, "failure": trial.failure}
        for key, value in notes.items():
            if value is not None and value != old.user_attrs.get(key):
                storage.set_trial_user_attr(identity, key, value)
        if state.is_finished():
            storage.set_trial_state_values(identity, state, None if trial.bleu is None else [trial.bleu])

    def _study_for(self, trials: Sequence[Trial]) -> int:
        """Optuna cannot reopen a trial, so a search that contradicts its earlier studies starts another."""
        names = [study.study_name for study in self._storage.get_all_studies()]
        for study in map(self._storage.get_study_id_from_name, reversed(names)):
            stored = self._storage.get_all_trials(study, deepcopy=False)
            if len(stored) <= len(trials) and all(map(self._agrees, stored, trials)):
                return study
        numbered = (self._name if number == 1 else f"{self._name} ({number})" for number in count(1))
        name = next(name for name in numbered if name not in names)
        study = self._storage.create_new_study([StudyDirection.MAXIMIZE], name)
        self._storage.set_study_system_attr(study, "study:metric_names", ["validation BLEU"])
        return study

    def _agrees(self, old: FrozenTrial, trial: Trial) -> bool:
        same_curve = all(old.intermediate_values.get(n, p) == p for n, p in enumerate(trial.curve, 1))
        # A run that scores its trials again passes through the states that they have already left.
        is_on_its_way = trial.state in ("waiting", "paused") and len(trial.curve) <= len(
            old.intermediate_values
        )
        has_same_end = (old.state, old.value) == (_STATES[trial.state], trial.bleu)
        same_end = not old.state.is_finished() or is_on_its_way or has_same_end
        return (
            (old.params, old.distributions) == (trial.settings, self._distributions)
            and same_curve
            and same_end
        )


def _drop_torn_line(path: Path) -> None:
    """What a killed writer left would merge with the next record."""
    with path.open("a+b") as stream:
        stream.seek(0)
        stream.truncate(stream.read().rfind(b"\n") + 1)
