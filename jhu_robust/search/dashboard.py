"""optuna-dashboard on loopback, reading a run's journal."""

from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import optuna_dashboard
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from jhu_robust.errors import InputError
from jhu_robust.search.journal import SIGNS_OF_DAMAGE, NoLock

LOOPBACK = "127.0.0.1"


class _ReadOnly(JournalFileBackend):
    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        raise PermissionError("Only the run writes to this study.")


class _Server(ThreadingMixIn, WSGIServer):
    """A browser keeps idle connections open, which would stall a single thread."""

    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def dashboard_server(journal: Path, port: int) -> WSGIServer:
    """Port 0 takes any free one."""
    lock: Any = NoLock()
    try:
        storage = JournalStorage(_ReadOnly(str(journal), lock))
    except SIGNS_OF_DAMAGE as error:
        raise InputError(f"{journal} is damaged. Run its recipe again, which writes it anew.") from error
    return make_server(LOOPBACK, port, optuna_dashboard.wsgi(storage), _Server, _QuietHandler)
