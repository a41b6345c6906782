"""Where jobs run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

from jhu_robust.files import remove
from jhu_robust.workflow.budget import Allocation, Allocator, Budget
from jhu_robust.workflow.job import Failure, Job
from jhu_robust.workflow.step import Step
from jhu_robust.workflow.worker_process import WorkerProcess


class Handle(ABC):
    job: Job
    cluster_job: str | None = None
    """The id of a job that outlives the driver."""
    note: str = ""

    @abstractmethod
    def has_ended(self) -> bool: ...

    @abstractmethod
    def failure(self) -> Failure | None:
        """Of a job that has ended."""

    @abstractmethod
    def close(self) -> None:
        """End whatever the job left running on this machine, and clear its mailbox."""


class Executor(Protocol):
    def allocate(self, ready: Mapping[str, Step], running: Sequence[Handle]) -> dict[str, Allocation]:
        """Choose which of the ready steps start now, and with what."""

    def submit(self, job: Job) -> Handle: ...


class LocalExecutor:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    @cached_property
    def _allocator(self) -> Allocator:
        """Late, so that a finished run opens on a machine without the GPUs that it asks for."""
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
        self._worker = WorkerProcess(job.file, job.log, job.allocation.environment(), imports, job.step.kind)

    def has_ended(self) -> bool:
        return self._worker.exit_code() is not None

    def failure(self) -> Failure | None:
        code = self._worker.exit_code()
        return (self.job.failure() or Failure.died(code)) if code else None

    def close(self) -> None:
        self._worker.close()
        remove(self.job.mailbox)
