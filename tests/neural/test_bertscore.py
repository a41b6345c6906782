import logging

import pytest

from jhu_robust.engines.session import Session
from jhu_robust.errors import InputError
from jhu_robust.metrics import MetricSetup, ScoringSettings, neural, score_systems
from jhu_robust.metrics.scoring import Evaluation
from tests.neural.text import GOOD, POOR, REFERENCES


@pytest.fixture
def settings(bert):
    return ScoringSettings(bertscore_model=str(bert), bertscore_layer=2)


@pytest.fixture
def asked(monkeypatch):
    """The number of segments in each request to a model, and the process that answered it."""
    requests, request = [], Session.request

    def counted(session, action, job, listener=None):
        answer = request(session, action, job, listener)
        requests.append((len(job.segments), session.pid))
        return answer

    monkeypatch.setattr(Session, "request", counted)
    return requests


def test_each_segment_has_the_score_of_the_authors_library(bert, settings, caplog):
    import bert_score

    too_long, others = " ".join(REFERENCES[:9]), [text.lower() for text in REFERENCES[1:]]
    translations = [*POOR[1:-1], too_long]
    setup = MetricSetup(REFERENCES[1:], settings, [others])
    with caplog.at_level(logging.WARNING):
        ours = Evaluation({"a": translations}, setup, ["bertscore"]).segment_scores("bertscore", "a")
    both = list(map(list, zip(REFERENCES[1:], others, strict=True)))
    theirs = bert_score.score(translations, both, model_type=str(bert), num_layers=2)[2].tolist()
    assert ours == pytest.approx(theirs, abs=1e-5) and max(ours) - min(ours) > 0.02
    assert "BERTScore saw only the start of 1 of the 23 segments" in caplog.text


def test_it_has_a_signature_an_interval_and_a_paired_test(settings):
    scores = score_systems({"good": GOOD, "poor": POOR}, REFERENCES, settings, "good", metrics=["bertscore"])
    good, poor = (scores[name].metrics["bertscore"] for name in ("good", "poor"))
    assert poor.interval[0] < poor.value < poor.interval[1] < good.value and poor.p < 0.01
    assert (
        good.signature.startswith("nrefs:1|model:tiny-bert@") and "|layer:2|transformers:" in good.signature
    )


def test_the_model_is_loaded_once_and_no_segment_is_scored_twice(settings, asked):
    def score(translations, settings=settings):
        return score_systems({"a": translations}, REFERENCES, settings, metrics=["bertscore"])["a"]

    first = score(GOOD)
    score(["Something else.", *GOOD[1:]])
    assert [count for count, _ in asked] == [24, 1] and asked[0][1] == asked[1][1]
    neural.release_metric_models()
    assert score(GOOD) == first and len(asked) == 2
    assert score(GOOD, settings.model_copy(update={"bertscore_layer": 1})) != first


def test_a_damaged_cache_is_named(settings, home):
    score_systems({"a": GOOD}, REFERENCES, settings, metrics=["bertscore"])
    (file,) = home.glob("segment-scores/*.sqlite")
    file.write_text("not a database" * 100)
    with pytest.raises(InputError, match="safe to delete"):
        score_systems({"a": GOOD}, REFERENCES, settings, metrics=["bertscore"])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"bertscore_layer": None}, "Choose one with bertscore_layer"),
        ({"bertscore_layer": 4}, "with at least 4 layers"),
        ({"bertscore_model": "./nowhere"}, "has no config.json"),
    ],
)
def test_a_model_that_cannot_serve_is_refused(settings, changes, cause):
    with pytest.raises(InputError, match=cause):
        score_systems({"a": GOOD}, REFERENCES, settings.model_copy(update=changes), metrics=["bertscore"])
