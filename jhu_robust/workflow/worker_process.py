"""Starts a worker in a process group of its own, which ends when its starter does."""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jhu_robust.processes.starting import Program


def import_path() -> dict[str, str]:
    """The driver's, so that a worker can unpickle steps that are defined outside this package."""
    return {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


class WorkerProcess:
    def __init__(
        self,
        job_file: Path,
        log: Path,
        environment: Mapping[str, str],
        imports: Sequence[str] = (),
        kind: str = "",
    ) -> None:
        program = Program(
            [sys.executable, "-P", "-m", "jhu_robust.workflow.worker"],
            {**os.environ, **import_path(), "PYTHONUNBUFFERED": "1", **environment},
            can_fork=True,
            imports=imports,
            title=f"step {kind}",
        )
        log.parent.mkdir(parents=True, exist_ok=True)
        watched, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        with log.open("ab") as output, os.fdopen(watched, "rb"):
            streams = watched, output.fileno(), output.fileno()
            self._process = program.start([str(job_file)], streams, own_group=True)

    def exit_code(self) -> int | None:
        return self._process.poll()

    def wait(self) -> int:
        return self._process.wait()

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._lifeline.close()
        self._process.wait()
