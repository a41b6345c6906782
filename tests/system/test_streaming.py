"""`translate` answers each line as it arrives, and takes a fast pipe in large batches."""

import os
import pty
import select
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from jhu_robust.errors import InputError
from jhu_robust.system import System, arrivals
from jhu_robust.system.arrivals import Arrivals
from tests.workflow.toy_steps import wait_until

LINES = ["Où ?", "", "Le chat dort.", "Marie aime le jardin."]


@pytest.fixture(scope="module")
def expected(released_systems):
    with System(released_systems / "general") as system:
        return list(system.translate(LINES))


@contextmanager
def translating(systems, *options, **streams):
    command = [sys.executable, "-m", "jhu_robust", "translate", systems / "general", *options]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with subprocess.Popen(command, bufsize=0, env=environment, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def without_cut_outputs(said):
    """The tiny model repeats itself up to the length limit, which is said once for all batches."""
    assert said.count(b"reached the length limit") <= 1
    return [line for line in said.splitlines() if b"reached the length limit" not in line]


def ask(keyboard, process, line):
    os.write(keyboard, f"{line}\n".encode())
    assert select.select([process.stdout], [], [], 120)[0], "no answer came while the input stayed open"
    return process.stdout.readline().decode().removesuffix("\n")


@pytest.mark.parametrize("options", [[], ["-i", "/dev/stdin", "-o", "/dev/stdout"]], ids=["plain", "by name"])
def test_a_pipe_is_answered_line_by_line(released_systems, expected, options):
    with translating(released_systems, *options) as process:
        assert [ask(process.stdin.fileno(), process, line) for line in LINES] == expected
        output, said = process.communicate()
        assert (output, without_cut_outputs(said), process.returncode) == (b"", [], 0)


def test_a_terminal_is_answered_line_by_line_until_ctrl_d(released_systems, expected):
    keyboard, terminal = pty.openpty()
    with translating(released_systems, stdin=terminal) as process:
        assert [ask(keyboard, process, line) for line in LINES] == expected
        os.write(keyboard, b"\x04")
        assert process.wait(120) == 0
    os.close(keyboard), os.close(terminal)


def test_a_bad_byte_is_named_after_the_lines_before_it_are_answered(released_systems, expected):
    with translating(released_systems) as process:
        assert ask(process.stdin.fileno(), process, LINES[0]) == expected[0]
        output, error = process.communicate(b"caf\xe9\n")
    assert (output, process.returncode) == (b"", 1) and b"line 2: byte 0xE9" in error


def test_it_ends_quietly_when_its_reader_has_left(released_systems):
    with translating(released_systems) as process:
        process.stdout.close()
        process.stdin.write(b"Le chat dort.\n")
        assert (process.wait(120), without_cut_outputs(process.stderr.read())) == (0, [])


def test_a_batch_is_all_that_has_arrived_up_to_a_limit(monkeypatch):
    def lines():
        for number in range(7):
            read.append(number)
            yield str(number)
        go_on.wait()
        raise InputError("damaged")

    monkeypatch.setattr(arrivals, "_MOST_LINES", 5)
    read, go_on = [], threading.Event()
    batches = iter(Arrivals(lines()))
    wait_until(lambda: len(read) == 6)
    assert next(batches) == list("01234")
    go_on.set()
    rest = []
    with pytest.raises(InputError, match="damaged"):
        for batch in batches:
            rest += batch
    assert rest == list("56")
