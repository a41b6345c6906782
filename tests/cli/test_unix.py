"""Commands treat files, streams and signals as other Unix tools do."""

import gzip
import lzma
import os
import re
import signal
import stat
import subprocess
import sys

import pytest

from jhu_robust.corpus import read_lines
from jhu_robust.corpus.lines import MAX_LINE_CHARACTERS
from jhu_robust.errors import InputError
from jhu_robust.files import write_lines
from tests.workflow.toy_steps import wait_until

PROGRAM = [sys.executable, "-P", "-m", "jhu_robust"]


@pytest.fixture
def shell(released_systems, tmp_path):
    (tmp_path / "in.fr").write_text("Le chat dort.\n")

    def run(command):
        script = f'system=$1; shift; jr() {{ "${{PROGRAM[@]}}" "$@"; }}; PROGRAM=("$@"); {command}'
        arguments = ["bash", "-c", script, "bash", released_systems / "general", *PROGRAM]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ('jr translate "$system" -o in.fr < in.fr', "in.fr is also the input"),
        ('jr translate "$system" <&-', "Standard input is closed"),
        ("jr noise --kind all --prob 0.1 <&-", "Standard input is closed"),
        ("jr noise --kind all --prob 0.1 < in.fr >&-", "Standard output is closed"),
        # Not even root can make a file in /proc.
        ('jr translate "$system" -i in.fr -o /proc/out.en', "error: /proc/out.en: "),
        ('jr submit --run "$system" --source in.fr -o /proc/out.txt', "error: /proc/out.txt: "),
    ],
)
def test_a_refusal_is_one_line_and_loses_nothing(shell, tmp_path, command, message):
    result = shell(command)
    assert result.returncode == 1 and message in result.stderr and result.stderr.count("\n") == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["Le chat dort.\n"]


def test_an_output_keeps_its_mode_and_is_compressed_as_its_name_says(shell, tmp_path):
    outputs = ("out.en", "out.gz", "out.xz", "entry.txt")
    script = "".join(f'jr translate "$system" -i in.fr -o {name}; ' for name in outputs[:3])
    shell(f"touch {' '.join(outputs)}; chmod 600 out.* entry.txt; {script}"
          "jr submit out.en --source in.fr --pair fr-en --system s -o entry.txt")  # fmt: skip
    plain, *packed, entry = ((tmp_path / name).read_bytes() for name in outputs)
    assert plain.strip() and plain == gzip.decompress(packed[0]) == lzma.decompress(packed[1]) == entry
    assert {stat.S_IMODE((tmp_path / name).stat().st_mode) for name in outputs} == {0o600}


def test_a_private_file_is_private_while_it_is_rewritten(tmp_path):
    (tmp_path / "secret").touch(0o600)
    modes = (f"{stat.S_IMODE(file.stat().st_mode):o}" for _ in "a" for file in tmp_path.iterdir())
    write_lines(tmp_path / "secret", modes)
    assert (tmp_path / "secret").read_text() == "600\n600\n"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(released_systems, tmp_path, ending):
    (scratch := tmp_path / "tmp").mkdir()
    write_lines(tmp_path / "in.fr", (f"Le chat {n} dort." for n in range(20_000)))
    (tmp_path / "out.en").write_text("earlier\n")
    command = [*PROGRAM, "translate", released_systems / "general", "-i", "in.fr", "-o", "out.en"]
    # The tests themselves may run under `nohup`.
    command = ["env", "--default-signal=HUP", *command]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        wait_until(lambda: list(tmp_path.glob(".*.partial")))
        process.send_signal(ending)
    assert process.returncode == 128 + ending
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in.fr", "out.en", "tmp"]
    assert (tmp_path / "out.en").read_text() == "earlier\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", ""])
def test_the_limit_on_a_line_is_exact(tmp_path, end):
    (tmp_path / "long").write_text(f"a\n{'x' * MAX_LINE_CHARACTERS}{end}", newline="")
    assert list(map(len, read_lines(tmp_path / "long"))) == [1, MAX_LINE_CHARACTERS]
    (tmp_path / "long").write_text(f"a\n{'x' * (MAX_LINE_CHARACTERS + 1)}{end}", newline="")
    with pytest.raises(InputError, match="line 2 is longer"):
        list(read_lines(tmp_path / "long"))


@pytest.mark.parametrize("option", ["--beam=1000000000", "--nbest=1001", "--threads=99999"])
def test_a_flag_states_its_range(cli, option):
    assert re.search("1000|4096", cli("translate", "any", option, fails=True).stderr.split(":")[-1])
