"""Where jobs run."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Protocol

from jhu_robust.workflow.job import Job


class Handle(Protocol):
    def exit_code(self) -> int | None:
        """None while the job runs."""

    def close(self) -> None:
        """End the job if it still runs, and whatever it started."""


class Executor(Protocol):
    def submit(self, job: Job) -> Handle: ...


class LocalExecutor:
    """Each job in a process group of its own on this machine."""

    def submit(self, job: Job) -> Handle:
        log = job.store.log(job.key)
        log.parent.mkdir(parents=True, exist_ok=True)
        # The driver's import path lets a worker unpickle steps that are defined outside this package.
        environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONUNBUFFERED": "1"}
        with log.open("ab") as stream:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "jhu_robust.workflow.worker", job.file],
                stdin=subprocess.PIPE,
                stdout=stream,
                stderr=stream,
                env=os.environ | environment | job.allocation.environment(),
                start_new_session=True,
            )
        return _LocalHandle(process)


class _LocalHandle:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process

    def exit_code(self) -> int | None:
        return self._process.poll()

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
