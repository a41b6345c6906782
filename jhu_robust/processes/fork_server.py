"""A process that has done a program's slow imports, and forks a copy of itself for each request.

A client connects to the server's socket and sends three file descriptors, then a `Request`. The server
answers with two lines: the child's process id, and later its exit status. If the client hangs up first,
the server kills the child. The server ends when nobody holds its standard input open any more.
"""

import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SERVER_VARIABLE = "JHU_ROBUST_FORK_SERVER"
"""Tells a program to be a server. It holds the descriptor of a listening socket, and the socket's folder."""


class Request(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]
    directory: str
    imports: list[str]
    """The server imports these modules before it forks, so later children have them too."""
    title: str
    """The child's command line stays the server's, so this name is how `top` tells them apart."""


def wait_for_fork() -> None:
    """Call this after the slow imports, and before any thread is started.

    In a program that was started as usual it returns at once. In a server it returns in each child, with
    that child's arguments, environment, working directory and standard streams.
    """
    if SERVER_VARIABLE not in os.environ:
        return
    descriptor, folder = os.environ[SERVER_VARIABLE].split(" ", 1)
    request, streams = _Server(socket.socket(fileno=int(descriptor)), folder).serve()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.clear()
    os.environ.update(request.environment)
    os.chdir(request.directory)
    sys.argv[1:] = request.arguments
    with suppress(OSError):
        Path("/proc/self/comm").write_text(request.title)


class _Server:
    def __init__(self, listener: socket.socket, folder: str) -> None:
        self._listener, self._folder = listener, folder
        self._clients: dict[int, socket.socket] = {}
        """The connection that asked for each living child, by the child's process id."""
        self._killed: set[int] = set()
        self._signals, self._signal_writer = socket.socketpair()
        self._signal_writer.setblocking(False)

    def serve(self) -> tuple[Request, list[int]]:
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

    def _accept(self) -> tuple[Request, list[int]] | None:
        client, _ = self._listener.accept()
        streams: list[int] = []
        # A client may be killed in the middle of its request.
        with suppress(ConnectionError, json.JSONDecodeError):
            _, streams, _, _ = socket.recv_fds(client, 1, 3)
            with client.makefile("rb") as lines:
                request = Request(*json.loads(lines.readline()))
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
