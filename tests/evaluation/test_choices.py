"""The choices that are made among translations, shares of stage 2 and systems."""

from types import SimpleNamespace

import pytest

from jhu_robust.adaptation.interpolation import ChooseShare
from jhu_robust.evaluation.selection import ChooseBest
from jhu_robust.system import Loss
from jhu_robust.system.combination import rescored
from jhu_robust.system.minimum_risk import minimum_bayes_risk


def validation(in_domain, *general):
    sets = [
        {"role": "in-domain", "bleu": in_domain},
        *({"role": "general", "bleu": bleu} for bleu in general),
    ]
    return SimpleNamespace(summary={"merit": in_domain, "sets": sets})


FIRST = validation(10, 30, 20)
POINTS = (FIRST, validation(12, 31, 19.6), validation(14, 32, 19))


@pytest.mark.parametrize(("limit", "share"), [(0.5, 0.5), (1, 1), (0.1, 0)])
def test_the_general_set_that_loses_most_limits_the_share(limit, share):
    warnings = []
    chosen = ChooseShare("", (0, 0.5, 1), POINTS, FIRST, limit).run(SimpleNamespace(warn=warnings.append))
    assert chosen["share"] == share and bool(warnings) == (share == 0)


def test_the_best_system_keeps_within_the_loss_only_where_one_is_stated():
    systems = dict(zip("abc", POINTS, strict=True))
    assert ChooseBest("", systems).run(None) == {"system": "c"}
    assert ChooseBest("", systems, dict.fromkeys(systems, FIRST), 0.5).run(None) == {"system": "b"}


def test_minimum_bayes_risk_takes_the_consensus_and_counts_repeats():
    pool = ["Xyzzy plugh.", "The cat sleeps here.", "The cat sleeps.", "A cat sleeps."]
    assert [each.text for each in minimum_bayes_risk(pool)][-1] == pool[0]
    assert minimum_bayes_risk(pool + pool[:1] * 3)[0].text == pool[0]
    assert minimum_bayes_risk(["Yes.", "Yes."]) == [("Yes.", 0)]


def test_rescoring_does_not_depend_on_how_many_tokens_a_member_makes():
    assert rescored("abc", [Loss(4, 2), Loss(1, 4)], 1).score == (8 + 4) / 2 / 4
    assert rescored("abc", [Loss(4, 2), None], 1).score == float("inf")
