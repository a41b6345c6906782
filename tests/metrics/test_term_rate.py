"""The metric `terms`, in Python and in `score` and `compare`."""

import json

import pytest

from jhu_robust.errors import InputError
from jhu_robust.metrics import ScoringSettings, score_systems

TERMS = [("storage", "Speicher"), ("space", "Raum"), ("space", "Bereich")]
LONG = "Nothing of the kind is asked for in this much longer line of the text."


def rates(systems, sources, baseline=None):
    references = ["Text"] * len(sources)
    scores = score_systems(
        systems,
        references,
        ScoringSettings(),
        baseline,
        metrics=["terms"],
        sources=sources,
        pair="en-de",
        terms=TERMS,
    )
    return {name: score.metrics.get("terms") for name, score in scores.items()}


def test_each_term_counts_once_in_a_segment_and_any_alternative_will_do():
    sources = ["Storage, storage and spaces", "The space", "See https://example.com/storage", "Hello"]
    found = rates({"a": ["Speicherplatz und Bereiche", "Das All", "Siehe", "Hallo"]}, sources)["a"]
    assert found.value == pytest.approx(200 / 3)
    assert "simplemma:" in found.signature


def test_there_is_no_score_without_terms():
    assert rates({"a": ["Hallo"]}, ["Hello"]) == {"a": None}


@pytest.mark.parametrize(("count", "is_tested"), [(3, False), (30, True)])
def test_only_enough_segments_with_terms_are_tested(count, is_tested):
    sources = ["The storage"] * count + ["Hello"] * 30
    systems = {"a": ["Das Lager"] * len(sources), "b": ["Der Speicher"] * len(sources)}
    found = rates(systems, sources, "a")["b"]
    assert (found.value, found.interval) == (100, (100, 100))
    assert found.p == (pytest.approx(1 / 1001) if is_tested else None)


def test_the_pair_is_needed():
    with pytest.raises(InputError, match="needs the language pair"):
        score_systems({"a": ["x"]}, ["x"], ScoringSettings(), metrics=["terms"], sources=["x"])


@pytest.fixture
def folder(tmp_path):
    records = [
        {
            "en": "The storage is full.",
            "de": "Der Speicher ist voll.",
            "proper": {"storage": "Speicher"},
            "random": {"full": "voll"},
        },
        {"en": LONG, "de": "Hier wird nichts verlangt.", "proper": {}, "random": {}},
    ]
    files = {
        "full.jsonl": "".join(json.dumps(record) + "\n" for record in records),
        "test.en": "".join(record["en"] + "\n" for record in records),
        "a.de": "Das Lager ist voll.\nNichts.\n",
        "b.de": "Der Speicher ist belegt.\nNichts.\n",
        "terms.tsv": "storage\tLager\n",
        "other.tsv": "Lager\tstorage\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


BOTH = ("a.de", "b.de", "--ref", "full.jsonl", "--pair", "en-de")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--source test.en --terms terms.tsv --metrics terms", [100, 0]),
        ("--source full.jsonl --term-list random", [100, 0]),
        ("--source full.jsonl --term-list proper --terms terms.tsv", [0, 100]),
        ("--source full.jsonl", [None, None]),
    ],
)
def test_score_takes_terms_from_a_file_and_from_records(cli, folder, options, expected):
    rows = json.loads(cli("score", *BOTH, *options.split(), "--json", cwd=folder).stdout)
    assert [row.get("terms") for row in rows] == expected


def test_score_says_that_no_term_was_found_and_shows_no_figure(cli, folder):
    result = cli("score", *BOTH, "--source", "test.en", "--terms", "other.tsv", cwd=folder)
    assert "No term is in the source" in result.stderr
    assert "Terms" not in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--terms terms.tsv", "Give it as --source FILE"),
        ("--source test.en --metrics terms", "Add --terms FILE"),
        ("--source full.jsonl --metrics terms", "several lists of terms (proper, random)"),
        ("--source full.jsonl --term-list prper", "Its lists are: proper, random"),
    ],
)
def test_score_names_what_it_lacks(cli, folder, options, message):
    assert message in cli("score", *BOTH, *options.split(), cwd=folder, fails=True).stderr


def test_parts_and_segments_without_terms_have_no_score(cli, folder):
    options = (*BOTH, "--source", "test.en", "--terms", "terms.tsv")
    table = cli("score", *options, "--by", "length", "-o", "all.csv", "-o", "all.tex", cwd=folder).stdout
    assert ["a", "100.0", "–", "100.0"] in [line.split() for line in table.splitlines()]
    found = json.loads(cli("compare", *options, "--json", "-o", "page.html", cwd=folder).stdout)
    assert [segment["scores"][-1] for segment in found["segments"]] == [[100, 0], [None, None]]


def test_the_terms_of_a_document_hold_for_each_of_its_paragraphs(cli, tmp_path):
    record = {"en": "The storage.\n\nMore storage.", "terms": {"storage": ["Speicher"]}}
    for name, text in (("ref", "Der Speicher.\n\nMehr Speicher."), ("hyp", "Der Speicher.\n\nMehr Platz.")):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record | {"de": text}), encoding="utf-8")
    options = "hyp.jsonl --ref ref.jsonl --source ref.jsonl --pair en-de --json"
    (row,) = json.loads(cli("score", *options.split(), cwd=tmp_path).stdout)
    assert (row["segments"], row["terms"]) == (2, 50)


def test_chrf_plus_plus_is_that_of_the_terminology_task(cli, data):
    folder = data / "wmt25-terminology"
    rows = (folder / "official-scores.tsv").read_text(encoding="utf-8").splitlines()[1:]
    official = {name: float(score) for name, score, _ in (row.split("\t") for row in rows)}
    entries = sorted(file.name for file in folder.glob("*.ende.proper.jsonl.gz"))
    options = "--ref full_data.ende.jsonl --pair en-de --metrics chrf++ --json --scoring resamples=10"
    scores = json.loads(cli("score", *entries, *options.split(), cwd=folder).stdout)
    ours = {row["file"].split(".")[0]: round(row["chrf++"], 2) for row in scores}
    assert len(ours) == 4
    assert ours == {name: official[name] for name in ours}
