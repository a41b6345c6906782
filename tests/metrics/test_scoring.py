import json
import random
import subprocess
import sys

import pytest
from pydantic import ValidationError
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from jhu_robust.errors import InputError
from jhu_robust.metrics import ScoringSettings, bootstrap, score_systems
from jhu_robust.metrics.scoring import corpus_bleu

SETTINGS = ScoringSettings(resamples=200)
WORDS = ["the", "a", "cat", "dog", "sees", "likes", "small", "“old”", "house,", "today!"]
REFERENCES = [" ".join(random.Random(n).choices(WORDS, k=12)) for n in range(80)]


def garbled(share, seed):
    generator = random.Random(seed)
    return [" ".join("x" if generator.random() < share else w for w in r.split()) for r in REFERENCES]


SYSTEMS = {"base": garbled(0.3, 1), "similar": garbled(0.3, 2), "better": garbled(0.1, 3)}


def test_scores_intervals_and_p_values_are_sacrebleu_s(monkeypatch):
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)
    monkeypatch.setattr(bootstrap, "_DRAWS_AT_ONCE", 1000)
    metrics = {"BLEU": BLEU(tokenize="intl"), "chrF2": CHRF()}
    _, expected = PairedTest(list(SYSTEMS.items()), metrics, [REFERENCES], "bs", n_samples=200)()
    scores = score_systems(SYSTEMS, REFERENCES, SETTINGS, baseline="base")
    for ours, theirs in [("bleu", "BLEU"), ("chrf", "chrF2")]:
        for score, result in zip(scores.values(), expected[theirs], strict=True):
            figures = score.to_json()
            low, high = figures[f"{ours}_ci"]
            assert figures[ours] == result.score
            assert figures[f"{ours}_p"] == result.p_value
            assert (high - low) / 2 == pytest.approx(result.ci, abs=1e-3)
    assert scores["better"].bleu_p < 0.01 < 0.05 < scores["similar"].bleu_p
    assert scores["base"].signature == str(metrics["BLEU"].get_signature())


def test_a_system_does_not_differ_from_itself():
    copy = score_systems({"a": SYSTEMS["base"], "b": SYSTEMS["base"]}, REFERENCES, SETTINGS, "a")["b"]
    assert copy.bleu_p == copy.chrf_p == 1


def test_a_score_does_not_depend_on_its_company():
    alone = score_systems({"better": SYSTEMS["better"]}, REFERENCES, SETTINGS)["better"]
    assert alone == score_systems(SYSTEMS, REFERENCES, SETTINGS)["better"]
    assert alone.bleu == corpus_bleu(SYSTEMS["better"], REFERENCES, SETTINGS)
    assert alone.bleu_p is None
    assert json.loads(json.dumps(alone.to_json())) == alone.to_json()


def test_further_references_may_have_gaps():
    extra = [None, *SYSTEMS["similar"][1:]]
    score = score_systems(SYSTEMS, REFERENCES, SETTINGS, extra_references=[extra])["base"]
    assert score.bleu == BLEU(tokenize="intl").corpus_score(SYSTEMS["base"], [REFERENCES, extra]).score
    assert "nrefs:var" in score.signature


def test_empty_translations_score_zero():
    score = score_systems({"mute": [""] * 80}, REFERENCES, SETTINGS)["mute"]
    assert (score.bleu, score.chrf, score.bleu_ci) == (0, 0, (0, 0))


@pytest.mark.parametrize(
    ("systems", "references", "baseline", "message"),
    [
        ({"s": ["a"]}, ["a", "b"], None, "1 segments for s, but 2"),
        ({"s": []}, [], None, "empty"),
        ({}, ["a"], None, "no system"),
        ({"s": ["a"]}, ["a"], "t", "baseline 't'"),
    ],
)
def test_impossible_requests_are_refused(systems, references, baseline, message):
    with pytest.raises(InputError, match=message):
        score_systems(systems, references, SETTINGS, baseline)


def test_corpus_bleu_refuses_unequal_lengths():
    with pytest.raises(InputError, match="same number"):
        corpus_bleu(["a"], ["a", "b"], SETTINGS)


@pytest.mark.parametrize(
    ("name", "message"), [("moses", "Use one of"), ("flores200", "download"), ("ja-mecab", "Install")]
)
def test_unusable_tokenisers_are_refused(name, message, monkeypatch):
    monkeypatch.setattr("jhu_robust.metrics.settings.find_spec", lambda module: None)
    with pytest.raises(ValidationError, match=message):
        ScoringSettings(tokenize=name)


def test_importing_loads_no_heavy_library():
    code = "import sys, jhu_robust.corpus, jhu_robust.metrics, jhu_robust.submission; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "numpy", "sacrebleu"} & set(loaded)
