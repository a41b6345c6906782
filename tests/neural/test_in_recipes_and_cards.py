"""A neural metric chooses the best system, drives MBR and scores a card."""

import json

import pytest

from jhu_robust.files import stored_lines, write_lines
from jhu_robust.metrics import ScoringSettings, score_systems
from jhu_robust.report import read_results
from tests.neural.text import GOOD, POOR, REFERENCES, SOURCES

RECIPE = """\
pair: fr-en
corpora:
  valid: {source: valid.fr, target: valid.en}
  test: {source: test.fr, target: test.en}
validation: {general: [valid]}
tests: {general: [test]}
scoring: {choose_by: bertscore, metrics: [bertscore], bertscore_model: MODEL, bertscore_layer: 2}
systems:
  poor: {outputs: {valid: valid.poor, test: test.poor}}
  good: {outputs: {valid: valid.good, test: test.good}}
  twin: {outputs: {valid: valid.good, test: test.good}}
  mbr: {combine: [poor, good, twin], metric: bertscore}
"""


def test_in_a_recipe(cli, bert, tmp_path):
    for name, part in ("valid", slice(12)), ("test", slice(12, None)):
        for suffix, lines in ("fr", SOURCES), ("en", REFERENCES), ("good", GOOD), ("poor", POOR):
            write_lines(tmp_path / f"{name}.{suffix}", lines[part])
    write_lines(tmp_path / "r.yaml", [RECIPE.replace("MODEL", str(bert))])
    said = cli("run", "r.yaml", cwd=tmp_path).stdout
    results = read_results(folder := tmp_path / "work/r-demo")

    settings = ScoringSettings(bertscore_model=str(bert), bertscore_layer=2)
    alone = score_systems({"poor": POOR[:12]}, REFERENCES[:12], settings, metrics=["bertscore"])
    assert results["choice"]["scores"]["poor"] == pytest.approx(alone["poor"].metrics["bertscore"].value)
    assert results["best"] != "poor" and "BERTScore" in said
    assert list(stored_lines(folder / "outputs/mbr/test.en")) == GOOD[12:]


def test_on_a_card(cli, bert, tmp_path):
    write_lines(tmp_path / "test.tsv", (f"{text}\t{text}" for text in REFERENCES))
    said = cli(
        *("card", "cmd:cat", "--against", "cmd:rev", "--pair", "en-fr", "--test", "test.tsv", "--json"),
        *("--metrics", "bertscore", "--scoring", f"bertscore_model={bert}", "--scoring", "bertscore_layer=2"),
        *("-o", "card.html"),
        cwd=tmp_path,
    ).stdout
    (metric,) = json.loads(said)["metrics"]
    copied, reversed_ = (
        [score for score in metric["scores"] if score["system"] == system["system"]]
        for system in json.loads(said)["systems"]
    )
    assert all(score["usual"] == pytest.approx(1, abs=1e-4) for score in copied)
    worst = min(copied, key=lambda score: score["value"])
    assert worst["value"] < worst["interval"][1] < 1 and worst["p_against_usual"] < 0.01
    assert all(score["p_against_first"] < 0.01 for score in reversed_)
    assert metric["signature"] in (tmp_path / "card.html").read_text()
