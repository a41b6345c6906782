"""optuna-dashboard on loopback, reading a run's journal."""

import json
import re
import threading
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import optuna_dashboard

from jhu_robust.errors import InputError
from jhu_robust.search.dashboard_view import view_of
from jhu_robust.search.journal import IMPORTANCES, SIGNS_OF_DAMAGE, Journal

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
    """Port 0 takes any free one."""
    try:
        application = _Application(journal)
    except SIGNS_OF_DAMAGE as error:
        raise InputError(f"{journal} is damaged. Run its recipe again, which writes it anew.") from error
    return make_server(LOOPBACK, port, application, _Server, _QuietHandler)


@cache
def _script() -> str:
    script = files("optuna_dashboard").joinpath("public/bundle.js").read_text(encoding="utf-8")
    for pattern, replacement in SCRIPT_EDITS.items():
        script = re.sub(pattern, replacement, script)
    return script
