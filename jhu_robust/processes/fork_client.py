"""Finds or starts the fork server of a program, and asks it for a child."""

import fcntl
import hashlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from jhu_robust.processes.fork_server import SERVER_VARIABLE, Request

FOLDER_VARIABLE = "JHU_ROBUST_FORK_SERVERS"
"""Tells child processes where the sockets of their run's servers are."""
NO_FORK_VARIABLE = "JHU_ROBUST_NO_FORK"
"""If it is set, every child starts afresh, so that tools such as `time` and profilers can follow it."""

# Python and libraries read these as they load, so each set of values needs a server of its own.
_READ_AT_IMPORT = ("PYTHON", "LD_", "MALLOC_", "OMP_", "GOMP_", "MKL_", "OPENBLAS_", "TORCH", "TMPDIR", "LC_")
_LIFELINE = "lifeline"

_folder: ContextVar[str | None] = ContextVar("folder", default=None)
_started_here: list[subprocess.Popen[bytes]] = []


@contextmanager
def fork_servers() -> Iterator[None]:
    """Within this block, this process and its children share fork servers, each started on first use.

    The servers end with the block, or with this process if it is killed. Only Linux has them, because
    forking after large imports is not safe on macOS.
    """
    if sys.platform != "linux" or os.environ.get(NO_FORK_VARIABLE) or servers_folder():
        yield
        return
    with ExitStack() as stack:
        folder = tempfile.mkdtemp(prefix="jhu-robust-")
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        os.mkfifo(Path(folder, _LIFELINE))
        stack.callback(os.close, os.open(Path(folder, _LIFELINE), os.O_RDWR))
        stack.callback(_folder.reset, _folder.set(folder))
        yield


def servers_folder() -> str | None:
    folder = _folder.get() or os.environ.get(FOLDER_VARIABLE)
    return folder if folder and Path(folder, _LIFELINE).exists() else None


class ForkedProcess:
    """A child of a fork server, with the methods of `subprocess.Popen` that this package uses."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._status: int | None = None
        self.pid = self._read_number()

    def fileno(self) -> int:
        return self._connection.fileno()

    def poll(self) -> int | None:
        if self._status is None:
            answer = select.poll()
            answer.register(self._connection, select.POLLIN)
            return self.wait() if answer.poll(0) else None
        return self._status

    def wait(self) -> int:
        if self._status is None:
            try:
                self._status = self._read_number()
            except ConnectionError:
                # The server has died, and nobody could tell how its child ends.
                with suppress(ProcessLookupError):
                    os.killpg(self.pid, signal.SIGKILL)
                self._status = -signal.SIGKILL
            self._connection.close()
        return self._status

    def kill(self) -> None:
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_WR)

    def _read_number(self) -> int:
        line = b""
        while not line.endswith(b"\n"):
            if not (byte := self._connection.recv(1)):
                raise ConnectionResetError("The fork server has ended.")
            line += byte
        return int(line)


def fork(folder: str, command: Sequence[str], request: Request, streams: Sequence[int]) -> ForkedProcess:
    """Raises ConnectionError if the server ends before it has forked, for example in a failed import."""
    connection = _connect(folder, command, request.environment)
    try:
        socket.send_fds(connection, [b"!"], streams)
        connection.sendall(json.dumps(request).encode() + b"\n")
        return ForkedProcess(connection)
    except BaseException:
        connection.close()
        raise


def _connect(folder: str, command: Sequence[str], environment: Mapping[str, str]) -> socket.socket:
    settings = sorted(item for item in environment.items() if item[0].startswith(_READ_AT_IMPORT))
    name = hashlib.sha256(json.dumps([list(command), settings]).encode()).hexdigest()[:16]
    directory = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(directory, fcntl.LOCK_EX)
        # A socket's path may have only 107 bytes, and this one is short wherever the folder is.
        address = f"/proc/self/fd/{directory}/{name}"
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(address):
            _start_server(folder, address, command, environment)
            connection.connect(address)
        return connection
    finally:
        os.close(directory)


def _start_server(folder: str, address: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
    """The socket listens before the server runs, so clients simply wait for its imports."""
    Path(address).unlink(missing_ok=True)
    with ExitStack() as stack:
        lifeline = os.open(Path(folder, _LIFELINE), os.O_RDONLY | os.O_NONBLOCK)
        stack.callback(os.close, lifeline)
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(address)
        listener.listen()
        server = subprocess.Popen(
            command,
            stdin=lifeline,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**environment, SERVER_VARIABLE: f"{listener.fileno()} {folder}"},
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    # Polling collects the exit status of the servers of earlier runs.
    _started_here[:] = [each for each in (*_started_here, server) if each.poll() is None]
