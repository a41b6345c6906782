import pytest

from jhu_robust.report.card import scores_exhibit
from jhu_robust.results.scores import printed_change


@pytest.mark.parametrize(
    ("before", "after", "printed"),
    [(30.06, 29.04, "-1.1"), (30.04, 30.01, "+0.0"), (30.04, 30.06, "+0.1"), (27.9, 32.9, "+5.0")],
)
def test_a_change_is_that_of_the_printed_scores(before, after, printed):
    assert f"{printed_change(before, after):+.1f}" == printed


@pytest.mark.parametrize(
    ("bleu", "printed"), [(39.9, "39.9 / 60.0 (+0%)"), (30.0, "30.0 / 60.0 (-25%)"), (40.0, "40.0 / 60.0")]
)
def test_a_card_prints_no_negative_zero(bleu, printed):
    scores = {"condition": "typos", "ignores_case": False, "bleu": bleu, "usual_bleu": 40.0, "chrf": 60.0}
    faults = {"segments": 9, "empty": 0, "looping": 0, "untranslated": 0, "case_kept": None}
    spans = {"planted": 5, "kept": 5, "in_order": 5, "rest_bleu": 39.0, "usual_bleu": 40.0}
    card = {"systems": [{"system": "general", "conditions": [scores | faults], "spans": spans}]}
    assert scores_exhibit(card).table[1] == ["typos", printed]
