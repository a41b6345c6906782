"""Starts a program, by forking it from a server where that is possible."""

import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jhu_robust.processes.fork_client import FOLDER_VARIABLE, ForkedProcess, fork, servers_folder
from jhu_robust.processes.fork_server import Request

Process = subprocess.Popen[bytes] | ForkedProcess


class Program(NamedTuple):
    command: Sequence[str]
    environment: Mapping[str, str]
    can_fork: bool = False
    """Whether the program calls `wait_for_fork`, and may be started that way."""
    imports: Sequence[str] = ()
    """Further modules that it will need, which are worth keeping in its server."""
    title: str = "jhu-robust"

    def start(
        self, arguments: Sequence[str], streams: tuple[int, int, int], own_group: bool = False
    ) -> Process:
        """`streams` are the descriptors of its standard input, output and error."""
        folder = servers_folder()
        environment = {**self.environment, **({FOLDER_VARIABLE: folder} if folder else {})}
        if folder and self.can_fork:
            request = Request(list(arguments), environment, str(Path.cwd()), list(self.imports), self.title)
            # If the server has failed, the usual start shows why in the program's own log.
            with suppress(ConnectionError):
                return fork(folder, self.command, request, streams)
        stdin, stdout, stderr = streams
        return subprocess.Popen(
            [*self.command, *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=environment,
            start_new_session=own_group,
        )
