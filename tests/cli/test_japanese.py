import json

import pytest
from sacrebleu import corpus_bleu, corpus_chrf

from jhu_robust.corpus.demo import generate
from jhu_robust.corpus.demo.generation import segmented_sentences
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair

REFERENCES = [japanese for _, japanese in generate(Pair("en", "ja"), "plain", "test", 30)]
HYPOTHESES = [line.replace("は", "が") for line in REFERENCES]


@pytest.fixture
def score(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("JHU_ROBUST_HOME", str(tmp_path / "home"))
    write_lines(tmp_path / "hyp", HYPOTHESES)
    write_lines(tmp_path / "ref", REFERENCES)

    def score(*options, pair="en-ja", **how):
        return cli("score", "hyp", "--ref", "ref", "--pair", pair, "--json", *options, cwd=tmp_path, **how)

    return score


def test_both_sides_go_through_kytea_before_intl(score, kytea):
    scored = score("--kytea", kytea.model.parent)
    (found,) = json.loads(scored.stdout)
    segmented = [list(map(kytea.segment, side)) for side in (HYPOTHESES, REFERENCES)]
    assert 50 < found["bleu"] == corpus_bleu(segmented[0], segmented[1:], tokenize="intl").score
    assert found["chrf"] == corpus_chrf(HYPOTHESES, [REFERENCES]).score
    assert "tok:intl" in found["signature"]
    assert found["signature"].endswith(f"|seg:{kytea.name}")
    assert not scored.stderr


def test_the_users_default_model_is_taken(score, kytea, monkeypatch):
    monkeypatch.setenv("KYTEA_MODEL", str(kytea.model))
    assert kytea.name in score().stdout


def test_no_other_segmenter_stands_in_for_a_missing_model(score):
    assert "`--tokenize char` needs no model" in score(fails=True).stderr
    assert "seg:" not in score("--tokenize", "char").stdout + score("--kytea", "none").stdout
    assert "not a KyTea model" in score("--kytea", "ref", fails=True).stderr
    assert "translates into en" in score("--kytea", "ref", pair="ja-en", fails=True).stderr


def test_training_and_segmenting(cli, tmp_path):
    write_lines(tmp_path / "words", segmented_sentences("train", 200))
    command = ["kytea", "train", "words", "-o", "my model", "--test", "words"]
    assert float(cli(*command, cwd=tmp_path).stdout.split("word F1 on words: ")[1]) > 90
    assert "exists already" in cli(*command, cwd=tmp_path, fails=True).stderr
    segmented = cli("kytea", "segment", "--model", "my model", stdin="私の猫\r\n\n", cwd=tmp_path)
    assert segmented.stdout == "私 の 猫\n\n"
