"""The child process's half of the conversation that `session.py` describes."""

import json
import os
import select
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from jhu_robust.engines.batching import is_out_of_memory
from jhu_robust.engines.jobs import Part, TextFile, TokenFiles
from jhu_robust.engines.session import JOB_VARIABLE
from jhu_robust.errors import EngineError, JhuRobustError, OutOfMemoryError
from jhu_robust.notices import ABOUT_THE_MACHINE, Counted
from jhu_robust.processes import wait_for_fork
from jhu_robust.workflow.context import is_cluster_job
from jhu_robust.workflow.gpus import REQUIRED_VARIABLE


class Parent:
    def __init__(self) -> None:
        # Libraries print too, so the real standard output is kept for messages alone.
        self._messages = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)
        self.hears_only_errors = False
        """Set where another process of the same job does the talking."""
        self._has_fallen_back = False
        threading.Thread(target=self._end_with_the_parent, daemon=True).start()

    def _end_with_the_parent(self) -> None:
        """torchrun gives each process a session of its own, which a kill of the worker's group misses."""
        closed = select.poll()
        closed.register(self._messages, 0)
        closed.poll()
        os._exit(1)

    def send(self, **message: object) -> None:
        if "error" in message or not self.hears_only_errors:
            self._messages.write(json.dumps(message) + "\n")

    def report(self, done: int, total: int | None, unit: str, note: str = "") -> None:
        self.send(progress=[done, total, unit, note])

    def warn(self, message: str) -> None:
        self.send(warning=message.parts if isinstance(message, Counted) else message)

    def falls_back_to_cpu(self, library: str, remedy: Callable[[], str]) -> None:
        """If the job was given a GPU, it warns once, or raises EngineError where a GPU is required."""
        if self._has_fallen_back or not is_given_a_gpu():
            return
        cause = f"{library} cannot use the GPU. {remedy()}"
        # A cluster's job would hold its GPUs idle for days.
        if is_cluster_job() or REQUIRED_VARIABLE in os.environ:
            raise EngineError(
                f"{cause} To work on the CPU, ask for no GPU: in a recipe, set resources.gpus=0."
            )
        self._has_fallen_back = True
        self.warn(f"{ABOUT_THE_MACHINE}{cause} The work is now running on the CPU, which is far slower.")

    def training_data(self, part: Part) -> list[TextFile]:
        self.send(part=part)
        files = json.loads(sys.stdin.readline())
        return [Path(each) if isinstance(each, str) else TokenFiles(*map(Path, each)) for each in files]


def is_given_a_gpu() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES") not in (None, "", "-1")


def serve(*functions: Callable[[Any, Parent], BaseModel | None]) -> None:
    """Answers requests until the parent has no more.

    Each function is the action of its name, and the annotation of its `job` says how a request is read.
    """
    actions = {function.__name__: function for function in functions}
    wait_for_fork()
    # Ctrl-C reaches every process on a terminal. The parent decides what it ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = Parent()
    for action, job in _requests():
        try:
            job_type = actions[action].__annotations__["job"]
            result = actions[action](job_type.model_validate(job), parent)
            parent.send(result=None if result is None else result.model_dump(mode="json"))
        except Exception as error:
            known = _as_known_error(error)
            if known is None:
                raise
            parent.send(error=type(known).__name__, message=str(known))
    # Every file is closed by now, and tearing torch down would take half a second.
    os._exit(0)


def _requests() -> Iterator[tuple[str, object]]:
    """A child that is started with an action does that one job. Any other is a session's."""
    if sys.argv[1:]:
        yield sys.argv[1], json.loads(os.environ[JOB_VARIABLE])
        return
    for request in map(json.loads, sys.stdin):
        yield request["action"], request["job"]


def _as_known_error(error: Exception) -> JhuRobustError | None:
    if isinstance(error, JhuRobustError):
        return error
    if is_out_of_memory(error):
        return OutOfMemoryError(
            "Out of memory, and smaller batches do not help. Free the device, or choose a smaller model."
        )
    return EngineError(str(error)) if isinstance(error, OSError) else None
