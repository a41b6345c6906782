"""Terms on the card, with a program that knows one word and copies all others."""

import json
import shlex
import sys

import pytest
import yaml

from jhu_robust.errors import InputError
from jhu_robust.evaluation.card import robustness_card
from jhu_robust.files import write_lines
from jhu_robust.system import System

PAIRS = [(f"Open the drawer of cupboard {n}.", f"Öffne die Lade von Schrank {n}.") for n in range(30)]


@pytest.fixture
def command(tmp_path):
    program = "import sys\nfor line in sys.stdin: print(line.strip().replace('the', 'die'))"
    write_lines(tmp_path / "mt.py", [program])
    write_lines(tmp_path / "terms.tsv", ["drawer\tLade"])
    write_lines(tmp_path / "test.tsv", map("\t".join, PAIRS))
    return [sys.executable, str(tmp_path / "mt.py")]


def shares(card):
    (metric,) = card["metrics"]
    assert metric["metric"]["name"] == "terms"
    return {each["condition"]: each["value"] for each in metric["scores"]}


def test_a_typo_hides_a_term_from_the_system_but_not_from_the_score(command, tmp_path):
    system = System(f"cmd:{shlex.join(command)}", pair="en-de")
    found = shares(robustness_card(system, PAIRS, terms=tmp_path / "terms.tsv", raw=PAIRS, normalized=PAIRS))
    assert found["clean"] == found["upper case"] == 100 and 30 < found["replace 5%"] < 100
    assert "raw real text" not in found


def test_the_metric_needs_terms(command):
    with pytest.raises(InputError, match="needs terms"):
        robustness_card(System(f"cmd:{shlex.join(command)}", pair="en-de"), PAIRS, metrics=["terms"])


def test_records_with_the_same_source_keep_their_own_terms(command, tmp_path, cli):
    records = [{"en": PAIRS[0][0], "de": PAIRS[0][1], "terms": {"drawer": each}} for each in ("Lade", "Fach")]
    write_lines(tmp_path / "test.jsonl", map(json.dumps, records))
    arguments = "card", f"cmd:{shlex.join(command)}", "--pair", "en-de", "--test", "test.jsonl", "--json"
    assert shares(json.loads(cli(*arguments, "-o", "card.html", cwd=tmp_path).stdout))["clean"] == 100
    assert 'id="card-metric-terms"' in (tmp_path / "card.html").read_text()


def test_a_recipes_terms_are_on_its_card(command, tmp_path, cli):
    write_lines(tmp_path / "valid.tsv", ["The door is shut.\tDie Tür ist zu."])
    recipe = {
        "pair": "en-de",
        "corpora": {name: {"file": f"{name}.tsv"} for name in ("valid", "test")},
        "validation": {"in-domain": ["valid"]},
        "tests": {"in-domain": ["test"]},
        "terms": {"file": "terms.tsv"},
        "systems": {"copying": {"command": command}},
        "card": {"systems": ["copying"]},
    }
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(recipe))
    cli("run", "own.yaml", "--allow-commands", cwd=tmp_path)
    (results,) = tmp_path.glob("work/own*/results.json")
    found = shares(json.loads(results.read_text())["card"])
    assert found["clean"] == 100 > found["replace 5%"]
