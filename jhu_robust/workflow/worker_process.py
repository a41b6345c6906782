"""Starts a worker in a process group of its own, which ends when its starter does."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def import_path() -> dict[str, str]:
    """The driver's, so that a worker can unpickle steps that are defined outside this package."""
    return {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


class WorkerProcess:
    def __init__(self, job_file: Path, log: Path, environment: Mapping[str, str]) -> None:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as stream:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "jhu_robust.workflow.worker", job_file],
                stdin=subprocess.PIPE,
                stdout=stream,
                stderr=stream,
                env={**os.environ, **import_path(), "PYTHONUNBUFFERED": "1", **environment},
                start_new_session=True,
            )

    def exit_code(self) -> int | None:
        return self._process.poll()

    def wait(self) -> int:
        return self._process.wait()

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
