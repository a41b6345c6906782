"""optuna-dashboard on loopback, reading a run's journal."""

import html
import json
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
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

from jhu_robust.errors import InputError
from jhu_robust.results.run import RESULTS_FILE, read_results
from jhu_robust.search.journal import (
    FIRST_BLEU,
    FIRST_CHECKPOINT,
    FIRST_SECONDS,
    IMPORTANCES,
    Journal,
    create_study,
)
from jhu_robust.search.study import JOURNAL_FILE
from jhu_robust.workflow import read_status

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
    # The trial that leads at the first rung may well lose in the end, so the heading says where it is best.
    r"(\(\{studyDetail:(\w+)\}\)=>[^`]{0,400}`Best Trial \(number=\$\{\w+\.number\}\))`": (
        r"\1 by ${\2.metric_names[0]}`"
    ),
}


class _Application:
    """Serves the dashboard on a view of the journal, which is made again whenever the run has gone on."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._path: Path | None = None
        self._stamp: object = None
        self._show(InMemoryStorage())
        self._refresh()

    def __call__(self, environment: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        def answer(status: str, kind: str, content: str, *headers: tuple[str, str]) -> list[bytes]:
            respond(status, [("Content-Type", f"{kind}; charset=utf-8"), *headers])
            return [content.encode()]

        path = environment["PATH_INFO"]
        if environment["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return answer("403 Forbidden", "application/json", '{"reason": "This dashboard only reads."}')
        if path == "/static/bundle.js":
            return answer("200 OK", "text/javascript", _script())
        with self._lock:
            self._refresh()
            view, application = self._view, self._dashboard
        studies = [each._study_id for each in view.get_all_studies()]
        if not studies and (path == "/" or path.startswith("/dashboard")):
            page = files("jhu_robust.search").joinpath("waiting.html.jinja").read_text(encoding="utf-8")
            return answer("200 OK", "text/html", page.replace("{{ run }}", html.escape(str(self._folder))))
        if path == "/":
            return answer("302 Found", "text/plain", "", ("Location", f"/dashboard/studies/{max(studies)}"))
        study = _IMPORTANCES_PATH.fullmatch(path)
        if study and int(study[1]) in studies:
            # The dashboard's own would rest on the few finished trials, and contradict the report's.
            shares = view.get_study_user_attrs(int(study[1])).get(IMPORTANCES, {})
            rows = [{"name": key, "importance": share, "distribution": ""} for key, share in shares.items()]
            return answer("200 OK", "application/json", json.dumps({"param_importances": [rows]}))
        response: Iterable[bytes] = application(environment, respond)
        return response

    def _refresh(self) -> None:
        # Once it has a search it stays with it, or two that run at once would take turns.
        self._path = self._path or latest_journal(self._folder)
        if not (self._path and self._path.exists()):
            return
        stat, winner = self._path.stat(), _winner(self._path.parent)
        if self._stamp != (stamp := (stat.st_ino, stat.st_size, winner)):
            self._show(view_of(Journal(self._path), winner))
            self._stamp = stamp

    def _show(self, view: BaseStorage) -> None:
        self._view, self._dashboard = view, optuna_dashboard.wsgi(view)


def latest_journal(folder: Path) -> Path | None:
    """Finds the journal of a run folder, or that of the latest search in a work folder."""
    journals = [*folder.glob(JOURNAL_FILE), *folder.glob(f"*/{JOURNAL_FILE}")]
    return max(journals, key=lambda journal: journal.stat().st_mtime, default=None)


def _winner(run: Path) -> str | None:
    """Names the system that a finished search has chosen. After stage 2 it may rest on another trial."""
    with suppress(InputError):
        if RESULTS_FILE in read_status(run).published and "search" in (results := read_results(run)):
            return results["best"]
    return None


class _Server(ThreadingMixIn, WSGIServer):
    """A browser keeps idle connections open, which would stall a single thread."""

    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def dashboard_server(folder: Path, port: int) -> WSGIServer:
    """Makes a server for the search in a run or work folder, which need not have begun. Port 0 takes any."""
    return make_server(LOOPBACK, port, _Application(folder), _Server, _QuietHandler)


@cache
def _script() -> str:
    script = files("optuna_dashboard").joinpath("public/bundle.js").read_text(encoding="utf-8")
    for pattern, replacement in SCRIPT_EDITS.items():
        script = re.sub(pattern, replacement, script)
    return script


def view_of(journal: Journal, winner: str | None) -> BaseStorage:
    """Gives the studies as the dashboard shows them, so that only comparable values stand side by side.

    Each study has a twin in which every trial is complete, with its BLEU at the first rung. The dashboard
    lists the last study first, and that is the present one, with the trials' final scores.
    """
    view, names = InMemoryStorage(), sorted(journal.names, key=lambda name: (len(name), name))
    # A study that was written anew keeps its place, and so its address in the browser.
    for number, name in enumerate(names, 1):
        trials = journal.trials(name)
        notes = journal.notes(name)
        rungs = [trial.user_attrs[FIRST_CHECKPOINT] for trial in trials if FIRST_BLEU in trial.user_attrs]
        rung = rungs[-1] if rungs else None
        title = "Early scores: all trials at the first rung" + (f" ({number})" if number > 1 else "")
        early = [_at_first_rung(trial, rung) for trial in trials]
        hint = {"see also": f"The leader here may lose in the end. The study '{name}' has the result."}
        study = _add(view, title, f"validation BLEU at checkpoint {rung}", early, hint | notes)
        hint = {"see also": f"Only finished trials have a value here. The study '{title}' compares them all."}
        if not rung:
            view.delete_study(study)
        shown = f"{winner} has won {name}" if winner and name == names[-1] else name
        final = list(map(_valued_if_finished, trials))
        _add(view, shown, "validation BLEU after stage 1", final, (hint if rung else {}) | notes)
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
