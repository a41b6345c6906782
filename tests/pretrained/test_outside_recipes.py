"""Commands and files of outputs in a recipe."""

import sys

import pytest
import yaml

from jhu_robust.errors import JhuRobustError, RecipeError
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.recipe import Run, load_recipe
from jhu_robust.system import System

SOURCES = ["Le chat dort ici.", "Oui.", "Il pleut. Nous restons à la maison.", "Oui."]
REFERENCES = ["The cat sleeps here.", "Yes.", "It rains. We stay at home.", "Indeed."]
FIRST = ["The cat sleeps here.", "Yes.", "It rains", "Indeed."]
SECOND = ["The cat sleeps here.", "Yes.", "It rains", "Indeed so."]
ROWS = {name: {"outputs": {"test": f"{name}.en"}} for name in ("first", "second")}
COMMAND = {"online": {"command": [sys.executable, "mt.py"]}}


@pytest.fixture
def recipe(tmp_path):
    files = {"test.fr": SOURCES, "test.en": REFERENCES, "first.en": FIRST, "second.en": SECOND}
    files |= {"valid.fr": ["Bonjour à tous."], "valid.en": ["Hello to you all."]}
    files["mt.py"] = ["import sys", "for line in sys.stdin: print(line.strip().upper())"]
    for name, lines in files.items():
        write_lines(tmp_path / name, lines)

    def load(systems, **more):
        corpora = {name: {"source": f"{name}.fr", "target": f"{name}.en"} for name in ("valid", "test")}
        content = {"pair": "fr-en", "corpora": corpora, "systems": systems}
        content |= {"validation": {"in-domain": "valid"}, "tests": {"in-domain": "test"}, **more}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content, sort_keys=False))
        return load_recipe(tmp_path / "mine.yaml")

    return load


def test_outputs_and_a_command_are_rows_and_members_of_a_combination(recipe, tmp_path):
    systems = ROWS | COMMAND | {"mbr": {"combine": ["online", "first", "second"]}}
    loaded = recipe(systems, submissions={"entry": {"corpus": "test", "system": "mbr", "formats": "txt"}})
    with pytest.raises(RecipeError, match=r"'online' runs a command.*--allow-commands"):
        Run(loaded, tmp_path / "work").execute()
    run = Run(loaded, tmp_path / "work", tmp_path / "out", allow_commands=True)
    results = run.execute()
    outputs = {name: list(stored_lines(run.folder / "outputs" / name / "test.en")) for name in systems}
    assert (outputs["first"], outputs["second"]) == (FIRST, SECOND)
    assert outputs["mbr"][:3] == FIRST[:3] and list(stored_lines(run.submissions[0])) == outputs["mbr"]
    assert [row["system"] for row in results["scores"]] == list(systems) and results["best"] == "online"

    assert not run.dry_run().having("waiting")
    write_lines(tmp_path / "mt.py", ["import sys", "print(sys.stdin.read(), end='')"])
    waiting = {step.name for step in Run(recipe(systems), tmp_path / "work").dry_run().having("waiting")}
    assert "translate test sets with online" in waiting and "translate test sets with first" not in waiting


def test_a_combination_chooses_among_samples_and_all_the_candidates_of_a_file(
    recipe, tmp_path, released_systems
):
    write_lines(tmp_path / "many.en", (text for line in REFERENCES for text in ["?"] * 5 + [line] * 9))
    systems = {
        "ours": {"folder": str(released_systems / "general"), "optional": True},
        "many": {"outputs": {"test": "many.en"}, "candidates": 14},
        "chosen": {"combine": ["many"]},
        "mixed": {"combine": ["ours", "many"], "sample": {"seed": 3}, "candidates": 12},
    }
    run = Run(recipe(systems), tmp_path / "work")
    run.execute()
    many, chosen, mixed = (list(stored_lines(run.folder / "outputs" / n / "test.en")) for n in [*systems][1:])
    assert (many, chosen) == (["?"] * 4, REFERENCES) and mixed[2] == REFERENCES[2]
    ours, theirs = System(run.folder / "systems/mixed").translator.members
    assert ours.setup.runtime.sampling.seed == 3 and ours.engine.name == "sockeye"
    assert "sample" not in theirs.abilities


def test_a_command_gets_the_users_pythonpath_and_not_our_packages(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "theirs")
    write_lines(tmp_path / "mt.py", ["import os, sys", "for _ in sys.stdin: print(os.environ['PYTHONPATH'])"])
    run = Run(recipe(COMMAND), tmp_path / "work", allow_commands=True)
    run.execute()
    assert next(stored_lines(run.folder / "outputs/online/test.en")) == "theirs"


def test_two_different_outputs_for_the_same_sources_are_refused(recipe, tmp_path):
    corpora = {name: {"source": "test.fr", "target": f"{name}.en"} for name in ("test", "second")}
    corpora["valid"] = {"source": "valid.fr", "target": "valid.en"}
    systems = COMMAND | {"a": {"outputs": {"test": "first.en", "second": "second.en"}}}
    loaded = recipe(systems, corpora=corpora, tests={"in-domain": ["test", "second"]})
    with pytest.raises(JhuRobustError, match="same sources, but a has different outputs"):
        Run(loaded, tmp_path / "work", allow_commands=True).execute()


def test_a_file_with_a_line_too_few_is_named(recipe, tmp_path):
    write_lines(tmp_path / "first.en", FIRST[:-1])
    with pytest.raises(JhuRobustError, match=r"there are 4 segments, but 3 in .*first\.en"):
        Run(recipe(ROWS | COMMAND), tmp_path / "work", allow_commands=True).execute()


@pytest.mark.parametrize(
    ("systems", "more", "message"),
    [
        (ROWS, {}, "no system has outputs for every validation set"),
        (COMMAND | {"a": {"outputs": {"valid": "valid.en"}}}, {}, "has no file for the test set 'test'"),
        (COMMAND | {"a": {"outputs": {"test": "first.en", "tset": "first.en"}}}, {}, "tset"),
        (COMMAND | {"a": {"outputs": {"test": "lost.en"}}}, {}, r"there is no file .*lost\.en"),
        (COMMAND | ROWS | {"a": {"based_on": "first", "harden": True}}, {}, "cannot be hardened"),
        (
            COMMAND | ROWS,
            {"submissions": {"e": {"source": "valid.fr", "system": "first"}}},
            "has no file for this submission",
        ),
        (COMMAND | {"a": {"combine": ["online", "online"], "method": "rescore"}}, {}, "needs probabilities"),
        ({"a": {"pretrained": "demo", "harden": {"speling": False}}}, {}, "unknown key.*spelling"),
        ({"a": {"pretrained": "demo", "decoding": {"backend": "sockeye"}}}, {}, "Sockeye cannot run"),
        (
            {"a": {"pretrained": "demo"}, "b": {"ensemble": ["a", "a"]}},
            {},
            "Use `combine` for pretrained models",
        ),
        ({"a": {"pretrained": "./nowhere"}}, {}, "there is no file or folder .*nowhere"),
        ({"a": {"based_on": "b"}, "b": {"based_on": "a"}}, {}, "depends on itself"),
    ],
)
def test_what_cannot_work_is_refused_before_any_step(recipe, systems, more, message):
    with pytest.raises(RecipeError, match=message):
        recipe(systems, **more)


def test_a_recipe_finds_word_lists_beside_it_and_notices_their_change(recipe, tmp_path):
    def first_output(meaning):
        write_lines(tmp_path / "short.txt", [f"ici = {meaning}"])
        harden = {"abbreviations": "short.txt", "keep": ["dort"]}
        run = Run(
            recipe({"safe": COMMAND["online"] | {"harden": harden}}), tmp_path / "work", allow_commands=True
        )
        run.execute()
        return next(stored_lines(run.folder / "outputs" / "safe" / "test.en"))

    assert first_output("dehors") == "LE CHAT DORT DEHORS."
    assert first_output("dedans") == "LE CHAT DORT DEDANS."
    with pytest.raises(RecipeError, match=r"systems.safe.harden: .*lost.txt cannot be read"):
        recipe({"safe": COMMAND["online"] | {"harden": {"keep": "lost.txt"}}})
