"""Any program that gives a line for a line is a system."""

import json
import re
import shlex
import sys

import psutil
import pytest

from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import write_lines
from jhu_robust.system import System

LINES = ["un", "", "deux\rtrois\u2028été", "quatre"]


def program(folder, body, **settings):
    (folder / "mt.py").write_text(f"import os, sys, time\nlines = sys.stdin.read().splitlines()\n{body}\n")
    return System(
        f"cmd:{shlex.join([sys.executable, str(folder / 'mt.py')])}", pair="fr-en", settings=settings
    )


def test_a_program_that_buffers_gives_a_line_for_each_line(tmp_path):
    system = program(tmp_path, "for line in lines: print(len(lines), line.upper(), end='\\r\\n')", batch=2)
    assert list(system.translate(LINES)) == ["2 UN", "", "2 DEUX TROIS ÉTÉ", "1 QUATRE"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("sys.exit('no key')", "ended with status 1.\nno key"),
        ("os.kill(os.getpid(), 9)", "was killed by signal 9"),
        ("print(*lines[1:], sep='\\n')", "wrote 2 lines for 3"),
        ("print('Loading...', *lines, sep='\\n')", "wrote 4 lines for 3"),
        ("sys.stdout.buffer.write(b'\\xe9\\n' * 3)", "not UTF-8"),
    ],
)
def test_a_program_that_fails_is_a_named_error(tmp_path, body, message):
    with pytest.raises(EngineError, match=message):
        next(program(tmp_path, body).translate(LINES))


def test_a_program_that_hangs_is_ended_with_all_that_it_started(tmp_path):
    pid = tmp_path / "pid"
    system = System(f"cmd:sh -c 'sleep 600 & echo $! > {pid}; wait'", pair="fr-en", settings={"seconds": 1})
    with pytest.raises(EngineError, match="had not ended after 1 seconds"):
        list(system.translate(LINES))
    left = [each for each in psutil.process_iter() if each.pid == int(pid.read_text())]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(left, timeout=2)[1])


@pytest.mark.parametrize(
    ("name", "message"),
    [("cmd:cat | rev", "is not run by a shell"), ("cmd:", "cannot be used"), ("cmd:cat 'a", "quotation")],
)
def test_a_malformed_command_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        System(name, pair="fr-en")


def test_a_beam_above_the_limit_is_refused_and_a_stored_one_still_opens(cli, tmp_path):
    wrap = ("wrap", "cmd:cat", "--pair", "en-fr", "-o", tmp_path / "system", "--set")
    assert "at most 1,000" in cli(*wrap, "beam=1001", fails=True).stderr
    with pytest.raises(InputError, match="at most 1,000"):
        System("hf:never/fetched", pair="en-fr", settings={"beam": 5000})
    cli(*wrap, "beam=1000")
    file = tmp_path / "system/system.json"
    file.write_text(re.sub('"beam": *1000', '"beam": 5000', file.read_text()))
    assert System(tmp_path / "system").description.decoding.beam == 5000


def test_a_stored_command_runs_only_when_it_is_allowed(cli, tmp_path):
    cli(
        "wrap",
        "cmd:tr a-z A-Z",
        "--pair",
        "en-fr",
        "--harden",
        "--without",
        "case",
        "-o",
        tmp_path / "system",
    )
    assert "--allow-commands" in cli("translate", tmp_path / "system", stdin="thx.\n", fails=True).stderr
    assert cli("translate", tmp_path / "system", "--allow-commands", stdin="thx.\n").stdout == "THANKS.\n"
    assert (
        cli("translate", tmp_path / "system", "--allow-commands", "--no-harden", stdin="thx.\n").stdout
        == "THX.\n"
    )


def test_its_version_follows_its_program_and_the_folders_that_it_names(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model").mkdir()
    (tmp_path / "mymt").touch(0o755)
    versions = []
    for changed in ("mymt", "model/weights", "unrelated"):
        (tmp_path / changed).write_text("new")
        versions.append(System("cmd:mymt --model=model --root .", pair="fr-en").versions())
    assert versions[0] != versions[1] == versions[2]


@pytest.mark.parametrize(
    ("command", "files", "changed"),
    [
        ("sh -c 'sh tr.sh | cat'", {}, "tr.sh"),
        ("sh -c 'mymt<&0|cat'", {}, "bin/mymt"),
        ("sh -c 'cd sub && sh \"my script\"'", {}, "sub/my script"),
        ("sh -c 'cat rules-*.sed'", {}, "rules-de.sed"),
        ("sh -c 'sed -f $RULES'", {}, "set/by/variable"),
        ("sh a/tr.sh", {"a/tr.sh": 'sed -f "$(dirname "$0")/rules.sed"'}, "a/rules.sed"),
        ("sh tr.sh", {"tr.sh": "python3 a/mt.py", "a/mt.py": "from rules import all"}, "a/rules.py"),
        ("python3 -m mine.mt", {"mine/mt.py": "open('words.tsv')"}, "words.tsv"),
        ("mt -c mt.yml", {"mt.yml": "model: models/fr"}, "models/fr/weights"),
        ("curl -d @body.txt", {}, "body.txt"),
        ("mt", {}, "listed/weights"),
    ],
)
def test_its_version_follows_every_file_that_it_leads_to(tmp_path, monkeypatch, command, files, changed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("RULES", "set/by/variable")
    for name, text in (files | {"listed/other": "", changed: "old"}).items():
        write_lines(tmp_path / name, [text])
    (tmp_path / changed).chmod(0o755)
    system = System(f"cmd:{command}", pair="fr-en", settings={"depends_on": "listed"})
    before = system.versions()
    write_lines(tmp_path / "unrelated", ["new"])
    assert system.versions() == before
    write_lines(tmp_path / changed, ["newer"])
    assert system.versions() != before


def test_what_it_writes_and_a_work_folder_are_no_part_of_its_version(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counting = f"""{sys.executable} -c 'print(1, file=open("count.txt", "a"))'"""
    write_lines(tmp_path / "tr.sh", [f"echo at work 2>/dev/null >> calls.txt; {counting}; tee -a seen.txt"])
    write_lines(tmp_path / "work/cache/.lock", [])
    system = System("cmd:sh tr.sh", pair="fr-en")
    before = system.versions()
    write_lines(tmp_path / "work/results", ["new"])
    assert list(system.translate(["oui"])) == ["oui"] and system.versions() == before


def test_hardening_keeps_an_endless_word_from_the_program(tmp_path):
    with System(f"cmd:tee {tmp_path / 'given'}", pair="en-fr", harden=True) as system:
        line = f"We got {'ab' * 25_000} as an answer."
        assert list(system.translate([line])) == [line]
    assert "abab" not in (tmp_path / "given").read_text()


def test_wrap_makes_a_hardened_copy_of_a_system(cli, released_systems, tmp_path):
    cli("wrap", released_systems / "general", "--pair", "fr-en", "--harden", "-o", tmp_path / "safe")
    with System(tmp_path / "safe") as safe, System(released_systems / "general") as plain:
        assert list(safe.translate(["LE CHAT DORT DANS LE JARDIN. 😂"])) == [
            f"{next(plain.translate(['Le chat dort dans le jardin.'])).upper()} 😂"
        ]


def test_the_card_shows_a_system_before_and_after_hardening(cli, tmp_path):
    (tmp_path / "test.tsv").write_text(
        "We have seen the new house today.\tWe have seen the new house today.\n" * 3
    )
    ascii_only = r"cmd:tr -cd '\n -~'"
    card = json.loads(
        cli(
            "card", ascii_only, "--pair", "en-fr", "--harden", "--test", tmp_path / "test.tsv", "--json"
        ).stdout
    )
    kept = {each["system"]: each["spans"]["kept"] for each in card["systems"]}
    assert (
        list(kept) == ["command, hardened", "command"] and kept["command"] < kept["command, hardened"] == 500
    )
