"""What the tests of whole searches share."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend


@contextmanager
def started(*arguments, cwd, **options):
    program = [sys.executable, "-m", "jhu_robust", *arguments]
    with subprocess.Popen(program, cwd=cwd, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGKILL)


def fetch(address, **request):
    with build_opener(ProxyHandler({})).open(Request(address, **request), timeout=60) as response:
        return json.load(response)


def studies(run):
    storage = JournalStorage(JournalFileBackend(str(run / "study.journal")))
    return [
        optuna.load_study(study_name=name, storage=storage) for name in optuna.get_all_study_names(storage)
    ]
