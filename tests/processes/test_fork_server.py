"""A forked child behaves as a started one, and no process outlives its run."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from jhu_robust.processes import FOLDER_VARIABLE, NO_FORK_VARIABLE, Program, fork_servers, servers_folder
from tests.workflow.toy_steps import has_ended, wait_until

SCRIPT = """\
import json, os, sys
from jhu_robust.processes import wait_for_fork
importer = os.getpid()
wait_for_fork()
facts = [sys.argv[1], os.environ.get("WORD"), os.getcwd(), "colorsys" in sys.modules]
print(json.dumps([importer, facts]), flush=True)
sys.exit(int(sys.stdin.readline()))
"""


@pytest.fixture(autouse=True)
def no_shared_servers(monkeypatch):
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)


@contextmanager
def started(argument="a", script=SCRIPT, imports=(), **variables):
    (stdin, keyboard), (screen, stdout) = os.pipe(), os.pipe()
    program = Program([sys.executable, "-c", script], os.environ | variables, True, imports)
    process = program.start([argument], (stdin, stdout, stdout))
    os.close(stdin), os.close(stdout)
    with os.fdopen(keyboard, "w", buffering=1) as process.keyboard, os.fdopen(screen) as output:
        process.said = output.readline()
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def importer(process):
    return json.loads(process.said)[0]


def test_children_share_one_import_and_have_their_own_surroundings(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(deep := tmp_path / ("a long name " * 10)))
    monkeypatch.setattr("tempfile.tempdir", None)
    deep.mkdir()
    with fork_servers(), started("a", WORD="one") as first:
        monkeypatch.chdir(tmp_path)
        with started("b", imports=["colorsys"]) as second, started(OMP_NUM_THREADS="7") as other:
            assert json.loads(first.said)[1][:2] == ["a", "one"]
            assert json.loads(second.said)[1] == ["b", None, str(tmp_path), True]
            assert first.pid != importer(first) == importer(second) != importer(other)
            print(3, file=first.keyboard)
            assert (first.wait(), second.poll()) == (3, None)
            second.kill()
            assert second.wait() == -signal.SIGKILL
    wait_until(lambda: has_ended(importer(first)) and has_ended(importer(other)))
    assert not list(deep.iterdir())


def test_outside_the_block_or_on_request_a_program_starts_as_usual(monkeypatch):
    with started() as process:
        assert importer(process) == process.pid and servers_folder() is None
    monkeypatch.setenv(NO_FORK_VARIABLE, "1")
    with fork_servers(), started() as process:
        assert importer(process) == process.pid


def test_a_failed_import_shows_in_the_childs_own_output():
    with fork_servers(), started(script="raise SystemExit('cannot import')") as process:
        assert (process.said, process.wait()) == ("cannot import\n", 1)


def test_a_killed_server_takes_its_children_along_and_is_replaced():
    with fork_servers():
        with started() as first:
            os.kill(importer(first), signal.SIGKILL)
            assert first.wait() == -signal.SIGKILL
            wait_until(lambda: has_ended(first.pid))
        with started() as second:
            assert second.pid != importer(second) != importer(first)


def test_a_killed_owner_leaves_no_server_no_child_and_no_folder(tmp_path):
    script = (
        "import os, sys, time; from jhu_robust import processes\n"
        "with processes.fork_servers():\n"
        "    program = processes.Program([sys.executable, '-c', sys.argv[1]], os.environ, True)\n"
        "    child = program.start(['a'], (0, 1, 2))\n"
        "    time.sleep(600)"
    )
    command, environment = [sys.executable, "-c", script, SCRIPT], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as owner:
        try:
            owner.stdout.readline()
            server, child = psutil.Process(owner.pid).children(recursive=True)
        finally:
            owner.kill()
        wait_until(lambda: has_ended(server.pid) and has_ended(child.pid))
    assert not list(tmp_path.iterdir())
