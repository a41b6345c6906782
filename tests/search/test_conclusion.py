from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from jhu_robust.search.steps import Conclude
from jhu_robust.search.trial import Trial
from jhu_robust.workflow.survey import Content


def concluded(vocabularies, failed=()):
    """A trial for each letter. After stage 2, the later ones are better."""
    trials = [Trial(n, {"model.size": 8}, own, "finished", bleu=10) for n, own in enumerate(vocabularies)]
    outcomes = [{"failure": "diverged"} if n in failed else {"merit": 20 + n} for n in range(len(trials))]
    step = Conclude(
        "conclude",
        Content(Path(), {}, {"trials": list(map(asdict, trials))}),
        {"model.size": (8,)},
        {},
        {trial.name: str(trial.number) for trial in trials},
        {trial.name: Content(Path(), {}, outcomes[trial.number]) for trial in trials},
        ensemble=2,
        stage_2_settings={},
    )
    warnings = []
    return step.run(SimpleNamespace(warn=warnings.append)), warnings


@pytest.mark.parametrize(("failed", "ensemble"), [([], ["2", "1"]), ([2], ["1", "0"]), ([0, 2], [])])
def test_the_ensemble_is_chosen_after_stage_two_among_those_that_came_through(failed, ensemble):
    found, warnings = concluded("aaa", failed)
    assert found["ensemble"] == ensemble
    assert list(found["stage_2_failures"]) == [f"trial-0{n}" for n in failed]
    assert len(found["finalists"]) == 3 - len(failed)
    assert bool(warnings) == (not ensemble)


@pytest.mark.parametrize(
    ("vocabularies", "sharing"), [("aaab", ["2", "1"]), ("aaba", ["3", "1"]), ("aabb", []), ("abcd", [])]
)
def test_the_best_trials_are_in_the_ensemble_whatever_their_vocabularies(vocabularies, sharing):
    found, warnings = concluded(vocabularies)
    assert found["ensemble"] == ["3", "2"] and found["one_vocabulary_ensemble"] == sharing
    assert not warnings
