"""Models stay loaded in a child process, which ends with its parent and is replaced if it dies."""

import gc
import os
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from jhu_robust.engines.session import Session
from jhu_robust.errors import EngineError, InputError
from jhu_robust.processes import FOLDER_VARIABLE, ForkedProcess, fork_servers
from jhu_robust.system import System
from tests.workflow.toy_steps import has_ended, wait_until

LINES = ["Le chat dort.", "Marie aime le jardin."]


@pytest.fixture(params=["started", "forked"])
def general(request, released_systems, monkeypatch):
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    with fork_servers() if request.param == "forked" else nullcontext():
        yield released_systems / "general"


def session_of(system) -> Session:
    models = (system.translator.members or [system.translator])[0]
    return models.setup.runtime.session(models.engine)


def listener(report=lambda *_: None):
    warnings = []
    return SimpleNamespace(report=report, warn=warnings.append, warnings=warnings)


@pytest.mark.parametrize(("name", "backend"), [("general", None), ("general", "sockeye"), ("rescored", None)])
def test_a_model_is_read_once_for_all_calls(released_systems, tmp_path, name, backend):
    with System(shutil.copytree(released_systems / name, tmp_path / name), backend) as system:
        system.load()
        child = session_of(system).pid
        weights = [*tmp_path.rglob("params.best"), *tmp_path.rglob("model.bin")]
        assert len(weights) >= 2
        for file in weights:
            file.unlink()
        assert all(system.translate(LINES)) and all(system.nbest(LINES, 2, beam=3))
        assert name == "rescored" or all(system.score([(LINES[0], "The cat.")]))
        assert session_of(system).pid == child
    assert has_ended(child)


def test_without_with_the_child_ends_when_the_system_is_dropped(general):
    system = System(general)
    assert session_of(system).pid is None
    assert len(list(system.translate(LINES))) == 2
    child = session_of(system).pid
    del system
    gc.collect()
    # The collector does not wait for a fork server to end its child.
    wait_until(lambda: has_ended(child))


def test_a_child_that_dies_in_a_call_is_reported_with_its_log_and_replaced(general):
    def crash(*_):
        if not has_ended(child):
            with Path(f"/proc/{child}/fd/2").open("a") as log:
                print("its last words", file=log)
            os.kill(child, signal.SIGKILL)

    with System(general) as system:
        expected = list(system.translate(LINES))
        child = session_of(system).pid
        with pytest.raises(EngineError, match=r"(?s)ended with status -9 during 'translate'.*its last words"):
            list(system.translate([f"Le chat {n} dort." for n in range(5000)], listener=listener(crash)))
        assert list(system.translate(LINES)) == expected


def test_a_child_that_has_died_meanwhile_is_reported_and_replaced(general):
    with System(general) as system:
        expected, heard = list(system.translate(LINES)), listener()
        os.kill(session_of(system).pid, signal.SIGKILL)
        wait_until(lambda: session_of(system)._child.process.poll() is not None)
        assert list(system.translate(LINES, listener=heard)) == expected
    (warning,) = heard.warnings
    assert "status -9 between two requests, and is started again" in warning


def test_the_child_starts_before_the_stages_do(general, monkeypatch):
    children = []
    with System(general) as system:
        assert list(system.translate([])) == [] and session_of(system).pid is None
        monkeypatch.setattr(
            system._staged.stages[0], "change", lambda _: children.append(session_of(system).pid)
        )
        list(system.translate(LINES[:1]))
        assert children == [session_of(system).pid] != [None]


def test_a_child_that_dies_as_it_starts_fails_the_first_call(general):
    with System(general) as system:
        system.translator.start_engine()
        os.kill(session_of(system).pid, signal.SIGKILL)
        wait_until(lambda: session_of(system)._child.process.poll() is not None)
        with pytest.raises(EngineError, match="ended with status -9 during 'translate'"):
            list(system.translate(LINES, listener=(heard := listener())))
    assert not heard.warnings


def test_no_answer_reaches_the_wrong_call(general):
    def interrupt(*_):
        raise KeyboardInterrupt

    with System(general) as system:
        expected = list(system.translate(LINES))
        with pytest.raises(KeyboardInterrupt):
            list(system.translate(["Où ?"], listener=listener(interrupt)))
        assert list(system.translate(LINES)) == expected
        child, unfinished = session_of(system).pid, system.translate(LINES[::-1])
        assert next(unfinished) == expected[1]
        with pytest.raises(InputError, match="tokens; the model takes"):
            list(system.translator.candidates(["chat " * 200], 1, None, None))
        os.kill(child, signal.SIGINT)
        assert list(system.translate(LINES)) == expected
        assert (next(unfinished), session_of(system).pid) == (expected[0], child)


def test_a_relative_folder_survives_a_change_of_directory(general, tmp_path, monkeypatch):
    monkeypatch.chdir(general.parent)
    with System("general") as system:
        monkeypatch.chdir(tmp_path)
        assert all(system.translate(LINES))


PARENT = """\
import os, sys, time
from jhu_robust.system import System
system = System(sys.argv[1])
first = list(system.translate(["Le chat dort."]))
engine = system.translator.setup.runtime.session(system.translator.engine)
if (copy := os.fork()) == 0:
    print(engine.pid, list(system.translate(["Le chat dort."])) == first, flush=True)
    sys.stdin.read()
else:
    print(engine.pid, list(system.translate(["Le chat dort."])) == first, flush=True)
    time.sleep(600)
"""


def test_the_child_ends_when_its_parent_is_killed_though_a_fork_of_the_parent_lives(general):
    command = [sys.executable, "-c", PARENT, general]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        try:
            (child, same), of_copy = sorted(parent.stdout.readline().split() for _ in range(2))
            assert (same, of_copy) == ("True", ["None", "True"])
            assert psutil.Process(int(child)).is_running()
        finally:
            parent.kill()
        wait_until(lambda: has_ended(int(child)))


def test_dropping_a_system_never_waits_for_a_fork_server(released_systems, monkeypatch):
    """The collector can drop one in the middle of a request to that server, which then cannot answer."""
    system = System(released_systems / "general")
    system.load()
    child, waits = session_of(system).pid, []
    monkeypatch.setattr(ForkedProcess, "wait", lambda self: waits.append(self.pid))
    del system
    gc.collect()
    wait_until(lambda: not psutil.pid_exists(child))
    assert child not in waits
