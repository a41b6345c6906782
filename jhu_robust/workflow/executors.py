"""What the scheduler asks of an executor, and the one that runs jobs on this machine."""

import os
import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from jhu_robust.files import remove
from jhu_robust.processes import Program
from jhu_robust.workflow.budget import Allocation, Allocator, Budget
from jhu_robust.workflow.context import Report
from jhu_robust.workflow.job import USERS_PATH_VARIABLE, Job
from jhu_robust.workflow.step import Step


class Handle(ABC):
    """A job that has been submitted."""

    job: Job
    cluster_job: str | None = None
    """The id of a job that outlives the driver."""
    note: str = ""
    failure: str | None = None
    """Why the job has failed, once it has ended."""

    @abstractmethod
    def has_ended(self) -> bool: ...

    def close(self) -> None:
        """Ends whatever the job left running on this machine, and clears its mailbox."""
        remove(self.job.mailbox)


class Executor(Protocol):
    def allocate(self, ready: Mapping[str, Step], running: Sequence[Handle]) -> dict[str, Allocation]:
        """Chooses which of the ready steps start now, and with what."""

    def submit(self, job: Job) -> Handle: ...


class Worker:
    """The process that runs a posted job. It has a process group of its own, and ends with its starter."""

    def __init__(
        self,
        mailbox: Path,
        log: Path,
        environment: Mapping[str, str],
        imports: Sequence[str] = (),
        kind: str = "",
    ) -> None:
        command = [sys.executable, "-P", "-m", "jhu_robust.workflow.worker"]
        program = Program(command, {**os.environ, **environment}, True, imports, f"step {kind}")
        watched, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        with log.open("ab") as output, os.fdopen(watched, "rb"):
            streams = watched, output.fileno(), output.fileno()
            self.process = program.start([str(mailbox)], streams, own_group=True)

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self._lifeline.close()
        self.process.wait()


def worker_environment(allocation: Allocation) -> dict[str, str]:
    # With the driver's import path, a worker can unpickle steps that are defined outside this package.
    path = os.pathsep.join(filter(None, sys.path))
    paths = {"PYTHONPATH": path, USERS_PATH_VARIABLE: os.environ.get("PYTHONPATH", "")}
    return {**paths, "PYTHONUNBUFFERED": "1", **allocation.environment()}


class LocalExecutor:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    @cached_property
    def _allocator(self) -> Allocator:
        """It is made late, so that a finished run opens on a machine without the GPUs that it asks for."""
        return Allocator(self._budget)

    def allocate(self, ready: Mapping[str, Step], running: Sequence[Handle]) -> dict[str, Allocation]:
        held = [(handle.job.step.needs, handle.job.allocation) for handle in running]
        return self._allocator.allocate({key: step.needs for key, step in ready.items()}, held)

    def submit(self, job: Job) -> Handle:
        return _LocalHandle(job)


class _LocalHandle(Handle):
    def __init__(self, job: Job) -> None:
        self.job = job
        job.post()
        # A module from elsewhere could start threads as it loads, and a process with threads must not fork.
        own = [module for module in [type(job.step).__module__] if module.startswith("jhu_robust.")]
        imports = [*own, *job.step.slow_imports()]
        self._worker = Worker(
            job.mailbox, job.log, worker_environment(job.allocation), imports, job.step.kind
        )

    def has_ended(self) -> bool:
        if code := self._worker.process.poll():
            self.failure = Report.read(self.job.mailbox).cause(code)
        return code is not None

    def close(self) -> None:
        self._worker.close()
        super().close()
