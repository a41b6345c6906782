"""optuna-dashboard on loopback, reading a run's journal."""

import json
import re
import threading
from collections.abc import Iterable
from copy import deepcopy
from datetime import timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import optuna_dashboard
from optuna.storages import BaseStorage, InMemoryStorage
from optuna.trial import FrozenTrial, TrialState

from jhu_robust.search.journal import (
    FIRST_BLEU,
    FIRST_CHECKPOINT,
    FIRST_SECONDS,
    IMPORTANCES,
    Journal,
    create_study,
)

LOOPBACK = "127.0.0.1"

_IMPORTANCES_PATH = re.compile(r"/api/studies/(\d+)/param_importances")
# The dashboard has no settings for these, so its script is edited as it is served.
SCRIPT_EDITS = {
    # It takes a trial's curve for a curve of the objective.
    r'children:"Intermediate values"': r'children:"Validation perplexity (comparable within one vocabulary)"',
    r'"Objective Value"([^{}]*\},xaxis:\{title:)"Step"': r'"Validation perplexity"\1"Checkpoint"',
    # It hides the curve of a pruned trial that has no value.
    r'("Pruned"===(\w+)\.state)&&\2\.values&&\2\.values\.length>0': r"\1",
    # It never fetches a trial again once that has ended, but a grown search may take one up.
    r'findIndex\((\w+)=>\["Running","Waiting"\]\.includes\(\1\.state\)\)': "findIndex(()=>!0)",
}


class _Application:
    """Serves the dashboard on a view of the journal, which is made again whenever that has grown."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._stamp: tuple[int, int] | None = None
        self._refresh()

    def __call__(self, environment: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        def answer(status: str, kind: str, content: str) -> list[bytes]:
            respond(status, [("Content-Type", f"{kind}; charset=utf-8")])
            return [content.encode()]

        if environment["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return answer("403 Forbidden", "application/json", '{"reason": "This dashboard only reads."}')
        if environment["PATH_INFO"] == "/static/bundle.js":
            return answer("200 OK", "text/javascript", _script())
        with self._lock:
            if self._path.exists():
                self._refresh()
            view, application = self._view, self._dashboard
        study = _IMPORTANCES_PATH.fullmatch(environment["PATH_INFO"])
        if study and int(study[1]) in [each._study_id for each in view.get_all_studies()]:
            # The dashboard's own would rest on the few finished trials, and contradict the report's.
            shares = view.get_study_user_attrs(int(study[1])).get(IMPORTANCES, {})
            rows = [{"name": key, "importance": share, "distribution": ""} for key, share in shares.items()]
            return answer("200 OK", "application/json", json.dumps({"param_importances": [rows]}))
        response: Iterable[bytes] = application(environment, respond)
        return response

    def _refresh(self) -> None:
        stat = self._path.stat()
        if self._stamp != (stat.st_ino, stat.st_size):
            self._view = view_of(Journal(self._path))
            self._dashboard = optuna_dashboard.wsgi(self._view)
            self._stamp = stat.st_ino, stat.st_size


class _Server(ThreadingMixIn, WSGIServer):
    """A browser keeps idle connections open, which would stall a single thread."""

    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def dashboard_server(journal: Path, port: int) -> WSGIServer:
    """Makes a server for the studies of a journal. Port 0 takes any free one."""
    return make_server(LOOPBACK, port, _Application(journal), _Server, _QuietHandler)


@cache
def _script() -> str:
    script = files("optuna_dashboard").joinpath("public/bundle.js").read_text(encoding="utf-8")
    for pattern, replacement in SCRIPT_EDITS.items():
        script = re.sub(pattern, replacement, script)
    return script


def view_of(journal: Journal) -> BaseStorage:
    """Gives the studies as the dashboard shows them, so that only comparable values stand side by side.

    Each study is followed by one in which every trial is complete, with its BLEU at the first rung.
    """
    view = InMemoryStorage()
    # A study that was written anew keeps its place, and so its address in the browser.
    for number, name in enumerate(sorted(journal.names, key=lambda name: (len(name), name)), 1):
        trials = journal.trials(name)
        notes = journal.notes(name)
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
    study = create_study(view, name, metric, notes)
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
