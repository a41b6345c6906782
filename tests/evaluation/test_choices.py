"""The choices that are made among translations, shares of stage 2 and systems."""

from types import SimpleNamespace

import pytest

from jhu_robust.evaluation.finished_systems import best_finished_system
from jhu_robust.evaluation.selection import ChooseBest, ChooseLengthPenalty, Validate
from jhu_robust.files import write_json
from jhu_robust.system import Loss
from jhu_robust.system.combination import rescored
from jhu_robust.system.minimum_risk import minimum_bayes_risk
from jhu_robust.training.weights import ChooseShare
from jhu_robust.workflow.status import RunStatus, write_status


def validation(merit, general_loss=0.0, loses_too_much=False):
    summary = {"merit": merit, "all": merit, "general_loss": general_loss, "loses_too_much": loses_too_much}
    return SimpleNamespace(summary=summary)


def run(step):
    warnings = []
    return step.run(SimpleNamespace(warn=warnings.append)), warnings


POINTS = (validation(10), validation(12, 0.4), validation(14, 1, loses_too_much=True))


@pytest.mark.parametrize(("limit", "share"), [(0.5, 0.5), (1, 1), (0.1, 0), (None, 1)])
def test_the_general_loss_limits_the_share(limit, share):
    chosen, warnings = run(ChooseShare("", (0, 0.5, 1), POINTS, limit))
    assert chosen["share"] == share and bool(warnings) == (share == 0)


@pytest.mark.parametrize(("limit", "is_too_much"), [(0.5, True), (100, False), (None, False)])
def test_the_loss_is_that_of_the_general_set_that_loses_most(tmp_path, limit, is_too_much):
    (right := tmp_path / "right").write_text("The cat sleeps in the garden.\n")
    (wrong := tmp_path / "wrong").write_text("No\n")
    roles = {"posts": "in-domain", "news": "general", "talks": "general"}
    before = [
        {"set": name, "role": role, "bleu": bleu}
        for (name, role), bleu in zip(roles.items(), (90, 30, 20), strict=True)
    ]
    step = Validate(
        "",
        references=dict.fromkeys(roles, SimpleNamespace(path=right)),
        hypotheses={name: SimpleNamespace(path=right if name == "news" else wrong) for name in roles},
        roles=roles,
        choose_on=("posts",),
        tokenize="intl",
        kytea=None,
        first_stage=SimpleNamespace(summary={"sets": before}),
        max_general_loss=limit,
    )
    summary = step.run(SimpleNamespace(output=tmp_path))
    assert (summary["general_loss"], summary["loses_too_much"]) == (20, is_too_much)


def test_a_system_that_has_forgotten_general_text_is_not_the_best():
    best, (warning,) = run(ChooseBest("", dict(zip("abc", POINTS, strict=True))))
    assert best == {"system": "b"} and warning.startswith("c has the highest validation score, but loses 1.0")


def test_nor_is_it_submitted_from_an_unfinished_run(tmp_path):
    published = []
    for name, point in zip("abc", POINTS, strict=True):
        (tmp_path / "systems" / name).mkdir(parents=True)
        write_json(tmp_path / f"outputs/{name}/validation.json", {"format": 1, **point.summary})
        published += [f"systems/{name}", f"outputs/{name}/validation.json"]
    write_status(tmp_path, RunStatus("stopped", [], published))
    assert best_finished_system(tmp_path) == tmp_path / "systems/b"


def test_the_first_of_the_best_length_penalties_is_chosen():
    validations = validation(20), validation(21), validation(21), validation(19)
    assert run(ChooseLengthPenalty("", (1, 1.4, 0.6, 2), validations))[0] == {"length_penalty": 1.4}


def test_minimum_bayes_risk_takes_the_consensus_and_counts_repeats():
    pool = ["Xyzzy plugh.", "The cat sleeps here.", "The cat sleeps.", "A cat sleeps."]
    assert [each.text for each in minimum_bayes_risk(pool)][-1] == pool[0]
    assert minimum_bayes_risk(pool + pool[:1] * 3)[0].text == pool[0]
    assert minimum_bayes_risk(["Yes.", "Yes."]) == [("Yes.", 0)]
    assert [each.text for each in minimum_bayes_risk(["", " ", "Ja", "Ja"])] == ["Ja", "", " "]
    assert (
        minimum_bayes_risk(["It rains. Note: " + "the source is short. " * 5, *["It rains."] * 2])[0].text
        == "It rains."
    )


def test_rescoring_does_not_depend_on_how_many_tokens_a_member_makes():
    assert rescored("abc", [Loss(4, 2), Loss(1, 4)], 1).score == (8 + 4) / 2 / 4
    assert rescored("abc", [Loss(4, 2), None], 1).score == float("inf")
