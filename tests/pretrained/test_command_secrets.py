"""Any argument of a command may be a secret, so none is printed, and only private files hold them."""

import json
import os
import stat

import pytest
import yaml

from jhu_robust.errors import EngineError, JhuRobustError
from jhu_robust.files import write_lines
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.stored import recipe_of
from jhu_robust.system import System

SECRET = "opensesame"
GIVEN = [
    "-k",
    f"{SECRET}1",
    "--bearer",
    f"{SECRET}2",
    "-u",
    f"me:{SECRET}3",
    f"https://me:{SECRET}4@mt.invalid",
    f"{SECRET}5.txt",
]
COMMAND = f"cmd:sh tr.sh {' '.join(GIVEN)}"
TRANSLATE = "sed 's/Le chat dort/The cat sleeps/; s/Le chien mange/The dog eats/'"
COMPLAIN = 'echo "refused: $*" >&2; exit 3'


@pytest.fixture
def folder(tmp_path):
    files = {"test.fr": "Le chat dort.", "test.en": "The cat sleeps.", f"{SECRET}5.txt": "a key"}
    files |= {"valid.fr": "Le chien mange.", "valid.en": "The dog eats.", "tr.sh": TRANSLATE}
    for name, line in files.items():
        write_lines(tmp_path / name, [line])
    mask = os.umask(0o022)
    yield tmp_path
    os.umask(mask)


def write_recipe(folder, systems, **more):
    corpora = {name: {"source": f"{name}.fr", "target": f"{name}.en"} for name in ("valid", "test")}
    content = {"pair": "fr-en", "corpora": corpora, "systems": systems}
    content |= {"validation": {"in-domain": "valid"}, "tests": {"in-domain": "test"}, **more}
    (folder / "mine.yaml").write_text(yaml.safe_dump(content, sort_keys=False))


def holders(folder):
    """The names of the files that hold the secret, apart from the user's recipe. Each must be private."""
    files = (each for each in folder.rglob("*") if each.is_file() and each.name != "mine.yaml")
    found = [file for file in files if SECRET.encode() in file.read_bytes()]
    assert [file for file in found if stat.S_IMODE(file.stat().st_mode) != 0o600] == []
    return {file.name for file in found}


@pytest.fixture
def silent(cli, folder):
    def run(*arguments, fails=False):
        result = cli(*arguments, cwd=folder, fails=fails)
        assert SECRET not in result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


def test_a_run_prints_no_argument_and_keeps_them_in_private_files(silent, folder):
    silent("wrap", COMMAND, "--pair", "fr-en", "-o", "wrapped")
    systems = {
        "online": {"command": ["sh", "-c", 'sh tr.sh "$@" | cat', "sh", *GIVEN]},
        "stored": {"folder": "wrapped"},
        "again": {"based_on": "online"},
        "both": {"combine": ["online", "stored"]},
    }
    write_recipe(folder, systems, submissions={"entry": {"corpus": "test", "formats": "txt"}})
    silent("run", "mine.yaml", "--allow-commands")
    assert (folder / "submissions/mine-demo.entry.txt").read_text() == "The cat sleeps.\n"

    changed = ("--set", f"systems.online.command=[sh, tr.sh, {SECRET}6]", "--set", "only=online")
    assert "options.arguments changed" in silent("run", "mine.yaml", *changed, "--dry-run")
    silent("run", "mine.yaml", *changed, "--allow-commands", "--name", "other")
    compared = silent("compare", "work/mine-demo", "work/mine-demo-other", "-o", "runs.html")
    assert "systems.online.command.arguments" in compared
    silent("submit", "--run", "work/mine-demo", "--source", "test.fr", "--allow-commands", "-o", "a.txt")

    write_lines(folder / "tr.sh", [COMPLAIN])
    assert "refused: -*** ***" in silent("run", "mine.yaml", "--allow-commands", fails=True)
    silent("status", "work/mine-demo")
    assert holders(folder) == {"system.json"}


def test_no_command_of_the_program_repeats_an_argument(silent, folder):
    pair = ("--pair", "fr-en")
    silent("submit", "--run", COMMAND, *pair, "--source", "test.fr", "-o", "a.txt")
    silent("card", COMMAND, "--against", COMMAND, *pair, "--test", "test.fr,test.en", "-o", "card.html")
    silent("wrap", COMMAND, *pair, "-o", "wrapped")
    silent("wrap", "wrapped", *pair, "-o", "copy")
    record = {"doc_id": "a", "src_lang": "fr", "tgt_lang": "en", "src_text": "Le chat dort."}
    write_lines(folder / "set.jsonl", [json.dumps(record)])
    for arguments in [
        ("translate", "wrapped", "-i", "test.fr"),
        ("translate", COMMAND, "-i", "test.fr"),
        ("translate", COMMAND, *pair, "-i", "test.fr", "--int8"),
        ("translate", COMMAND, *pair, "-i", "test.fr", "--set", "batsh=1"),
        ("translate", f"{COMMAND} | cat", *pair, "-i", "test.fr"),
        ("translate", f"cmd:KEY={SECRET} sh tr.sh", *pair, "-i", "test.fr"),
        ("wrap", COMMAND, *pair, "--tokenizer", "moses", "-o", "other"),
        ("export", COMMAND, *pair, "-o", "other"),
        ("submit", *["--run", COMMAND] * 2, *pair, "--source", "set.jsonl", "-o", "a.jsonl"),
    ]:
        assert "error: " in silent(*arguments, fails=True)
    assert holders(folder) == {"system.json"}


@pytest.mark.parametrize("given", [f"-k{SECRET}", f"--key={SECRET}", f"'Authorization: Bearer {SECRET}'"])
def test_a_part_of_an_argument_that_the_program_quotes_is_masked(tmp_path, given):
    write_lines(tmp_path / "tr.sh", [f"echo 'unknown user %3A{SECRET}' >&2; exit 1"])
    with pytest.raises(EngineError, match=r"status 1\.\nunknown user %\*\*\*$"):
        list(System(f"cmd:sh {tmp_path / 'tr.sh'} {given}", pair="fr-en").translate(["oui"]))


@pytest.mark.parametrize(
    "override",
    [
        f"systems.a.command=[curl, -H, Authorization: {SECRET}]",
        f"systems.a.command=[curl, {SECRET}",
        f"systems.a={{command: {{arguments: [curl, {SECRET}], batch: 0}}}}",
    ],
)
def test_a_fault_in_a_recipe_quotes_no_argument(folder, override):
    write_recipe(folder, {"a": {"command": "cat"}})
    with pytest.raises(JhuRobustError, match=r"--set systems\.a") as refusal:
        load_recipe(folder / "mine.yaml", overrides=[override])
    assert SECRET not in str(refusal.value)


def test_settings_from_an_earlier_release_are_passed_on_without_arguments_and_cannot_be_run(folder):
    recipe = {"systems": {"a": {"command": {"arguments": f"curl -k {SECRET}"}}}}
    (folder / "recipe.json").write_text(json.dumps({"format": 1, "recipe": recipe}))
    systems = recipe_of(folder)["systems"]
    assert systems["a"]["command"]["arguments"][0] == "curl" and SECRET not in str(systems)
    write_recipe(folder, systems)
    with pytest.raises(JhuRobustError, match="arguments were left out"):
        load_recipe(folder / "mine.yaml")
