"""Starts child processes, and spares them their slow imports by forking them from a server.

A server is a process that has done a program's imports and nothing else. A client connects to its socket
and sends three file descriptors, then a `_Request`. The server answers with two lines: the child's process
id, and later its exit status. If the client hangs up first, the server kills the child. The server ends when
nobody holds its standard input open any more.
"""

import atexit
import fcntl
import gc
import hashlib
import importlib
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
from typing import NamedTuple, NoReturn

FOLDER_VARIABLE = "JHU_ROBUST_FORK_SERVERS"
"""Tells child processes where the sockets of their run's servers are."""
NO_FORK_VARIABLE = "JHU_ROBUST_NO_FORK"
"""If it is set, every child starts afresh, so that tools such as `time` and profilers can follow it."""

_SERVER_VARIABLE = "JHU_ROBUST_FORK_SERVER"
"""Tells a program to be a server. It holds the descriptor of a listening socket, and the socket's folder."""
# Python and libraries read these as they load, so each set of values needs a server of its own.
_READ_AT_IMPORT = ("PYTHON", "LD_", "MALLOC_", "OMP_", "GOMP_", "MKL_", "OPENBLAS_", "TORCH", "TMPDIR", "LC_")
_LIFELINE = "lifeline"

_folder: ContextVar[str | None] = ContextVar("folder", default=None)
_started_here: list[subprocess.Popen[bytes]] = []

if _SERVER_VARIABLE in os.environ:
    # A server only imports, and the collector would take a fifth of that time to find nothing.
    gc.disable()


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


class _Request(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]
    directory: str
    imports: list[str]
    title: str


class Program(NamedTuple):
    command: Sequence[str]
    environment: Mapping[str, str]
    can_fork: bool = False
    """Whether the program calls `wait_for_fork`, and may be started that way."""
    imports: Sequence[str] = ()
    """Further modules that it will need. Its server imports them, so later children have them too."""
    title: str = "jhu-robust"
    """A forked child's command line stays the server's, so this name is how `top` tells them apart."""

    def start(
        self, arguments: Sequence[str], streams: tuple[int, int, int], own_group: bool = False
    ) -> "subprocess.Popen[bytes] | ForkedProcess":
        """Starts the program, with `streams` as the descriptors of its standard input, output and error."""
        folder = servers_folder()
        environment = {**self.environment, **({FOLDER_VARIABLE: folder} if folder else {})}
        if folder and self.can_fork:
            request = _Request(list(arguments), environment, str(Path.cwd()), list(self.imports), self.title)
            # If the server has failed in an import, the usual start shows why in the program's own log.
            with suppress(ConnectionError), ExitStack() as on_failure:
                connection = on_failure.enter_context(_connect(folder, self.command, environment))
                socket.send_fds(connection, [b"!"], streams)
                connection.sendall(json.dumps(request).encode() + b"\n")
                child = ForkedProcess(connection)
                on_failure.pop_all()
                return child
        stdin, stdout, stderr = streams
        return subprocess.Popen(
            [*self.command, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=environment,
            start_new_session=own_group,
        )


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

    def close(self) -> None:
        self._connection.close()

    def _read_number(self) -> int:
        with self._connection.makefile("rb", buffering=0) as answers:
            if not (line := answers.readline()):
                raise ConnectionResetError("The fork server has ended.")
        return int(line)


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
            env={**environment, _SERVER_VARIABLE: f"{listener.fileno()} {folder}"},
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    # Polling collects the exit status of the servers of earlier runs.
    _started_here[:] = [each for each in (*_started_here, server) if each.poll() is None]


def wait_for_fork() -> None:
    """Call this after the slow imports, and before any thread is started.

    In a program that was started as usual it returns at once. In a server it returns in each child, with
    that child's arguments, environment, working directory and standard streams.
    """
    if _SERVER_VARIABLE not in os.environ:
        return
    descriptor, folder = os.environ[_SERVER_VARIABLE].split(" ", 1)
    request, streams = _Server(socket.socket(fileno=int(descriptor)), folder).serve()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    gc.enable()
    os.environ.clear()
    os.environ.update(request.environment)
    os.chdir(request.directory)
    sys.argv[1:] = request.arguments
    with suppress(OSError):
        Path("/proc/self/comm").write_text(request.title)


def exit_at_once(status: int) -> NoReturn:
    """Ends this process without freeing its objects, which in a fork takes longer than most steps do."""
    atexit._run_exitfuncs()
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)


class _Server:
    def __init__(self, listener: socket.socket, folder: str) -> None:
        self._listener, self._folder = listener, folder
        self._clients: dict[int, socket.socket] = {}
        """The connection that asked for each living child, by the child's process id."""
        self._killed: set[int] = set()
        self._signals, self._signal_writer = socket.socketpair()
        self._signal_writer.setblocking(False)

    def serve(self) -> tuple[_Request, list[int]]:
        """Returns only in a child."""
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._signal_writer.fileno())
        while _owner_is_alive():
            watched = {client: pid for pid, client in self._clients.items() if pid not in self._killed}
            ready, _, _ = select.select([sys.stdin, self._listener, self._signals, *watched], [], [])
            for client in watched.keys() & ready:
                self._kill(watched[client])
            if self._signals in ready:
                self._signals.recv(4096)
                self._report_exits()
            if self._listener in ready and (forked := self._accept()):
                return forked
        for pid in self._clients:
            self._kill(pid)
        shutil.rmtree(self._folder, ignore_errors=True)
        os._exit(0)

    def _accept(self) -> tuple[_Request, list[int]] | None:
        client, _ = self._listener.accept()
        streams: list[int] = []
        # A client may be killed in the middle of its request.
        with suppress(ConnectionError, json.JSONDecodeError):
            _, streams, _, _ = socket.recv_fds(client, 1, 3)
            with client.makefile("rb") as lines:
                request = _Request(*json.loads(lines.readline()))
            for module in request.imports:
                importlib.import_module(module)
            # Otherwise each child's collector would visit, and so copy, all that the imports have made.
            gc.freeze()
            if (pid := os.fork()) == 0:
                self._become_child(client)
                return request, streams
            self._clients[pid] = client
            client.sendall(b"%d\n" % pid)
        for stream in streams:
            os.close(stream)
        return None

    def _become_child(self, client: socket.socket) -> None:
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for each in (client, self._listener, self._signals, self._signal_writer, *self._clients.values()):
            each.close()

    def _kill(self, pid: int) -> None:
        self._killed.add(pid)
        # The child may not have made its process group yet.
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)

    def _report_exits(self) -> None:
        while self._clients and (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            # Whatever the child has started ends with it.
            self._kill(pid := ended.si_pid)
            self._killed.remove(pid)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            with self._clients.pop(pid) as client, suppress(ConnectionError):
                client.sendall(b"%d\n" % status)


def _owner_is_alive() -> bool:
    try:
        return bool(os.read(0, 1))
    except BlockingIOError:
        return True
