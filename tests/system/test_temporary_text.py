"""A user's text never has a name in the temporary folder, and a full temporary folder is named."""

import os
import shlex
import subprocess
import sys
import tempfile

import pytest

from jhu_robust.files import write_lines
from jhu_robust.system import System

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux opens a file without a name")

PROGRAM = [sys.executable, "-P", "-m", "jhu_robust", "translate"]
LINES = [f"Le chat dort {number}." for number in range(2500)]


def test_nothing_stays_after_a_kill_during_a_batch(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    write_lines(tmp_path / "source", LINES)
    killed = subprocess.run(
        [*PROGRAM, "cmd:sh -c 'cat; kill -9 $PPID'", "--pair", "fr-en", "-i", tmp_path / "source"],
        env=os.environ | {"TMPDIR": str(temporary)},
    )
    assert killed.returncode == -9 and list(temporary.iterdir()) == []


def test_a_model_of_ours_has_no_named_file_while_it_works(released_systems, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen = []

    class Watcher:
        def report(self, *_):
            seen.append(list(tmp_path.iterdir()))

        warn = report

    with System(released_systems / "general") as system:
        assert len(list(system.translate(LINES[:1] * 1100, listener=Watcher()))) == 1100
        assert next(system.score([("Le chat dort.", "The cat sleeps.")], Watcher())) > 0
    assert seen and not any(seen)


@pytest.mark.parametrize(
    ("command", "lines"),
    [("cmd:cat", LINES * 5), ("cmd:sh -c 'head -c 200000 /dev/zero; true'", LINES[:1])],
    ids=["we fill it", "the command fills it in silence"],
)
def test_a_full_temporary_folder_is_named(tmp_path, command, lines):
    (small := tmp_path / "small").mkdir()
    write_lines(tmp_path / "source", lines)
    in_a_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = f"mount -t tmpfs -o size=100k disk {shlex.quote(str(small))}"
    if subprocess.run(shlex.join([*in_a_namespace, mount]), shell=True).returncode:
        pytest.skip("needs a mount namespace for a small disk")
    translate = shlex.join([*PROGRAM, command, "--pair", "fr-en", "-i", str(tmp_path / "source")])
    said = subprocess.run(
        [*in_a_namespace, f"{mount}; {translate}"],
        env=os.environ | {"TMPDIR": str(small)},
        capture_output=True,
        text=True,
    )
    assert said.stdout == "" and said.stderr.startswith(f"error: {small}: No space left on device. Make room")
