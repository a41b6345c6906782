"""Terms from a file and from records, through a recipe, `translate` and `submit --run`."""

import json
import sys

import pytest

from jhu_robust.files import stored_lines, write_lines
from jhu_robust.results.run import read_results

# It knows a few words, and copies the others.
TRANSLATOR = """\
import sys
WORDS = {"The": "Das", "storage": "Lager", "space": "All", "is": "ist", "full": "voll", "very": "sehr"}
for line in sys.stdin:
    print(" ".join(WORDS.get(word, word) for word in line.split()))
"""
COMMAND = f"cmd:{sys.executable} -X utf8 translator.py"
RECIPE = f"""\
pair: en-de
corpora:
  valid: {{file: valid.jsonl, check_languages: false}}
  records: {{file: full.jsonl, term_list: random, lines: {{except_every: 3}}, check_languages: false}}
  plain: {{file: plain.tsv, check_languages: false}}
validation: {{general: [valid]}}
tests: {{general: [records, plain]}}
resources: {{threads: 1}}
systems:
  words: {{command: ['{sys.executable}', -X, utf8, translator.py]}}
submissions:
  entry: {{source: full.jsonl, term_list: random, formats: [jsonl]}}
"""
TARGETS = ("Raum", "Bereich", "Platz", "Ort")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terms")
    full = [
        {
            "en": "The space is full",
            "de": f"Der {each} ist voll",
            "proper": {"full": "belegt"},
            "random": {"space": each},
        }
        for each in TARGETS
    ]
    valid = {"en": "The space is very full", "de": "Das Weltall ist sehr voll", "terms": {"space": "Weltall"}}
    files = {
        "full.jsonl": map(json.dumps, full),
        "valid.jsonl": [json.dumps(valid)],
        "plain.tsv": ["The storage is full\tDer Speicher ist voll"],
        "terms.tsv": ["storage\tSpeicher"],
        "translator.py": [TRANSLATOR],
        "r.yaml": [RECIPE],
    }
    for name, lines in files.items():
        write_lines(folder / name, lines)
    return folder


def second_words(lines):
    return [line.split()[1] for line in lines]


def term_scores(run):
    results = read_results(run)
    return {
        (row["system"], row["test"]): row.get("terms") for row in results["scores"] + results["copy_source"]
    }


def test_a_recipe_follows_and_scores_the_terms_of_records_and_then_of_a_file(cli, folder):
    table = cli("run", "r.yaml", "--allow-commands", cwd=folder).stdout
    run = folder / "work/r-demo"
    assert second_words(stored_lines(run / "outputs/words/records.de")) == ["Raum", "Bereich", "Ort"]
    assert second_words(stored_lines(run / "outputs/words/valid.de")) == ["Weltall"]
    entry = folder / "submissions/r-demo.entry.jsonl"
    assert second_words(json.loads(line)["de"] for line in stored_lines(entry)) == list(TARGETS)
    scores = term_scores(run)
    assert (scores["words", "records"], scores["copy-source", "records"], scores["words", "plain"]) == (
        100,
        0,
        None,
    )
    assert "Terms has nothing to score" in table

    changes = ("--set", "terms.file=terms.tsv", "--set", "corpora.records.term_list=proper")
    cli("run", "r.yaml", "--allow-commands", *changes, cwd=folder)
    assert set(stored_lines(run / "outputs/words/records.de")) == {"Das All ist belegt"}
    assert term_scores(run)["words", "plain"] == 100


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["scoring.choose_by=terms"], "so it cannot choose one"),
        (["scoring.metrics=terms", "corpora.records.term_list=noterm"], "no test set has any"),
    ],
)
def test_a_recipe_that_cannot_use_the_metric_is_refused_before_any_work(cli, folder, changes, message):
    options = [part for change in changes for part in ("--set", change)]
    assert (
        message
        in cli("run", "r.yaml", "--allow-commands", "--dry-run", *options, cwd=folder, fails=True).stderr
    )


def test_translate_takes_a_file_of_terms(cli, folder):
    options = ("--pair", "en-de", "--terms", "terms.tsv")
    found = cli("translate", COMMAND, *options, stdin="The storage is full\n", cwd=folder)
    assert found.stdout == "Das Speicher ist voll\n"


def test_submit_gives_each_repeat_of_a_source_its_own_terms(cli, folder):
    options = "--pair en-de --source full.jsonl --term-list random --terms terms.tsv --harden"
    cli("submit", "--run", COMMAND, *options.split(), "-o", "t.ende.random.jsonl", cwd=folder)
    records = map(json.loads, stored_lines(folder / "t.ende.random.jsonl"))
    assert second_words(record["de"] for record in records) == list(TARGETS)
    manifest = json.loads((folder / "t.ende.random.jsonl.manifest.json").read_text(encoding="utf-8"))
    assert manifest["recipe"]["terms"]["file"] == "terms.tsv"
