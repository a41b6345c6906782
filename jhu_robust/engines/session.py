"""A child process that answers many requests: the parent's half of the conversation.

A request is one line of JSON on the child's standard input, with an action and its job. The child writes
one JSON message a line to its standard output: any number of `progress`, `warning` and messages of the
action's own, and then `result` or `error`.
"""

import json
import os
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, Self

from pydantic import BaseModel

from jhu_robust import errors
from jhu_robust.notices import LOGGER, Counted
from jhu_robust.processes import ForkedProcess, Program

Message = dict[str, Any]

Responder = Callable[[Message], object]
"""Handles the messages that belong to one action. A value other than None is sent to the child."""

JOB_VARIABLE = "JHU_ROBUST_JOB"

_LESS_MEMORY = "In training, lower batch_tokens and raise accumulate by the same factor."
_LOG_LINES_SHOWN = 8
_LOG_BYTES_READ = 64_000


class Listener(Protocol):
    """Any object with these two methods can follow a long task."""

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        """Called with the progress so far: `done` of `total` units. The total is None if it is not known."""

    def warn(self, message: str) -> None:
        """Called with a warning that the user should see."""


class Session:
    """Keeps a child process alive, and with it the models that the child has loaded.

    The child starts at `start` or at the first request. It ends when the session is closed or
    garbage-collected, or when this process ends. After `close`, or after the child has died, the next request
    starts another. Requests from several threads take turns.
    """

    def __init__(self, name: str, program: Callable[[], Program]) -> None:
        self._name, self._program = name, program
        self._lock = threading.RLock()
        self._child: _Child | None = None
        _SESSIONS.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        """The child's process id, or None while there is no child."""
        return self._child.process.pid if self._child else None

    def start(self) -> None:
        """Starts the child if there is none, and does not wait for it to be ready."""
        with self._lock:
            self._child = self._child or _Child(self._name, self._program())

    def request(self, action: str, job: BaseModel, listener: Listener | None = None) -> Any:
        """Returns the child's result, or raises its error."""
        with self._lock:
            if self._child and self._child.was_asked and self._child.process.poll() is not None:
                death = self._child.death("between two requests, and is started again")
                (listener.warn if listener else LOGGER.warning)(str(death))
                self.close()
            self._child = self._child or _Child(self._name, self._program())
            try:
                self._child.send({"action": action, "job": job.model_dump(mode="json")})
                return self._child.answer(action, listener)
            except errors.InputError:
                raise
            except BaseException:
                # After any other failure, or Ctrl-C, the child may still be in the middle of its answer.
                self.close()
                raise

    def close(self) -> None:
        """Ends the child, once any request under way has been answered."""
        with self._lock:
            if self._child:
                self._child.end()
            self._child = None

    def _forget_child(self) -> None:
        self._lock = threading.RLock()
        if self._child:
            self._child.disown()
        self._child = None


def run_once(
    name: str,
    program: Program,
    action: str,
    job: BaseModel,
    listener: Listener | None = None,
    respond: Responder | None = None,
) -> Any:
    """Starts a child for one job. The job is in its environment, which all of torchrun's processes get."""
    environment = {**program.environment, JOB_VARIABLE: job.model_dump_json()}
    child = _Child(name, program._replace(environment=environment), action)
    try:
        return child.answer(action, listener, respond)
    finally:
        child.end()


class _Child:
    def __init__(self, name: str, program: Program, *arguments: str) -> None:
        self._name = name
        self.was_asked = False
        self._kills_at_start = _out_of_memory_kills()
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        (stdin, requests), (messages, stdout) = os.pipe(), os.pipe()
        self._requests, self._messages = os.fdopen(requests, "wb"), os.fdopen(messages, "rb")
        with os.fdopen(stdin, "rb"), os.fdopen(stdout, "wb"):
            self.process = program._replace(title=" ".join([name, *arguments])).start(
                arguments, (stdin, stdout, self._log.fileno())
            )
        self._drop = weakref.finalize(self, _drop, self.process, self._requests, self._messages, self._log)

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._drop()

    def send(self, content: object) -> None:
        self.was_asked = True
        # If the child has died, reading its answer says so.
        with suppress(BrokenPipeError):
            self._requests.write(json.dumps(content).encode() + b"\n")
            self._requests.flush()

    def answer(self, action: str, listener: Listener | None, respond: Responder | None = None) -> Any:
        while (line := self._messages.readline()).endswith(b"\n"):
            message: Message = json.loads(line)
            if "result" in message:
                return message["result"]
            if "error" in message:
                raise getattr(errors, message["error"])(message["message"])
            if "progress" in message and listener:
                listener.report(*message["progress"])
            elif "warning" in message:
                warning = message["warning"]
                warn = listener.warn if listener else LOGGER.warning
                warn(warning if isinstance(warning, str) else Counted(*warning))
            elif respond and (response := respond(message)) is not None:
                self.send(response)
        raise self.death(f"during '{action}'")

    def death(self, when: str) -> errors.EngineError:
        status = self.process.wait()
        if status == -9 and _out_of_memory_kills() > self._kills_at_start:
            return errors.OutOfMemoryError(
                f"Out of memory: the kernel killed {self._name} {when}. {_LESS_MEMORY}"
            )
        hint = " It was killed, which most often means that memory ran out." if status == -9 else ""
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_BYTES_READ))
        tail = self._log.read().decode(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
        return errors.EngineError(
            "\n".join([f"{self._name} ended with status {status} {when}.{hint}", *tail])
        )

    def disown(self) -> None:
        """In a forked copy of its parent, which must neither talk to it, nor end it, nor keep it alive."""
        self._drop.detach()
        descriptors = [self._requests.fileno(), self._messages.fileno()]
        if isinstance(self.process, ForkedProcess):
            descriptors.append(self.process.fileno())
        with Path(os.devnull).open("r+b") as nothing:
            for descriptor in descriptors:
                with suppress(OSError):
                    os.dup2(nothing.fileno(), descriptor, inheritable=False)
        _DISOWNED.append(self)


def _drop(process: Any, *files: Any) -> None:
    """The collector may run this while a fork server waits for our request, so it never waits for one."""
    process.kill()
    (process.close if isinstance(process, ForkedProcess) else process.wait)()
    for file in files:
        with suppress(BrokenPipeError):
            file.close()


def _out_of_memory_kills() -> int:
    """How many processes the kernel has killed for want of memory since it started. Only Linux tells."""
    try:
        counters = dict(map(str.split, Path("/proc/vmstat").read_text().splitlines()))
    except OSError:
        return 0
    return int(counters.get("oom_kill", 0))


def _forget_children() -> None:
    for session in _SESSIONS:
        session._forget_child()


_SESSIONS: weakref.WeakSet[Session] = weakref.WeakSet()
# Closing their files could wait for ever, on a lock that another thread held at the time of the fork.
_DISOWNED: list[_Child] = []
os.register_at_fork(after_in_child=_forget_children)
