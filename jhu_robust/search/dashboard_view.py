"""The journal's studies as the dashboard shows them, so that only comparable values stand side by side."""

from copy import deepcopy
from datetime import timedelta

import optuna
from optuna.storages import BaseStorage, InMemoryStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from jhu_robust.search.journal import FIRST_BLEU, FIRST_CHECKPOINT, FIRST_SECONDS, METRIC_NAMES, Journal

optuna.logging.set_verbosity(optuna.logging.ERROR)


def view_of(journal: Journal) -> BaseStorage:
    """Each study is followed by one in which every trial is complete, with its BLEU at the first rung."""
    view = InMemoryStorage()
    # A study that was written anew keeps its place, and so its address in the browser.
    for number, name in enumerate(sorted(journal.names, key=lambda name: (len(name), name)), 1):
        trials = journal.trials(name)
        notes = journal.storage.get_study_user_attrs(journal.storage.get_study_id_from_name(name))
        rungs = [trial.user_attrs[FIRST_CHECKPOINT] for trial in trials if FIRST_BLEU in trial.user_attrs]
        rung = rungs[-1] if rungs else None
        title = "All trials at the first rung" + (f" ({number})" if number > 1 else "")
        hint = {"see also": f"Only finished trials have a value here. The study '{title}' compares them all."}
        final = list(map(_valued_if_finished, trials))
        _add(view, name, "validation BLEU at the end", final, (hint if rung else {}) | notes)
        early = [_at_first_rung(trial, rung) for trial in trials]
        study = _add(view, title, f"validation BLEU at checkpoint {rung}", early, notes)
        if not rung:
            view.delete_study(study)
    return view


def _add(
    view: BaseStorage, name: str, metric: str, trials: list[FrozenTrial], notes: dict[str, object]
) -> int:
    study = view.create_new_study([StudyDirection.MAXIMIZE], name)
    view.set_study_system_attr(study, METRIC_NAMES, [metric])
    for key, value in notes.items():
        view.set_study_user_attr(study, key, value)
    for trial in trials:
        view.create_new_trial(study, trial)
    return study


def _valued_if_finished(trial: FrozenTrial) -> FrozenTrial:
    """A pruned trial's BLEU, from where it stopped, stays among its attributes."""
    shown = deepcopy(trial)
    shown.values = trial.values if trial.state == TrialState.COMPLETE else None
    return shown


def _at_first_rung(trial: FrozenTrial, rung: int | None) -> FrozenTrial:
    shown = deepcopy(trial)
    shown.intermediate_values = {n: p for n, p in trial.intermediate_values.items() if n <= (rung or 0)}
    if FIRST_BLEU in trial.user_attrs and trial.user_attrs[FIRST_CHECKPOINT] == rung:
        shown.state, shown.values = TrialState.COMPLETE, [trial.user_attrs[FIRST_BLEU]]
        duration = timedelta(seconds=trial.user_attrs.get(FIRST_SECONDS, 0))
        shown.datetime_complete = trial.datetime_start and trial.datetime_start + duration
    elif trial.state in (TrialState.COMPLETE, TrialState.PRUNED):
        shown.state, shown.values = TrialState.WAITING, None
        shown.user_attrs["note"] = "It has ended, but has no score from this checkpoint."
    return shown
