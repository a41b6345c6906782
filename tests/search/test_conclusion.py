from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import pytest

from jhu_robust.search.steps import Conclude
from jhu_robust.search.trial import Trial
from jhu_robust.workflow.survey import Content


@pytest.mark.parametrize(("failed", "ensemble"), [([], ["2", "1"]), ([2], ["1", "0"]), ([0, 2], [])])
def test_the_ensemble_is_chosen_after_stage_two_among_those_that_came_through(failed, ensemble):
    trials = [Trial(n, {"model.size": 8}, "", "finished", bleu=10) for n in range(3)]
    outcomes = [{"failure": "diverged"} if n in failed else {"merit": 20 + n} for n in range(3)]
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
    found = step.run(SimpleNamespace(warn=warnings.append))
    assert found["ensemble"] == ensemble
    assert list(found["stage_2_failures"]) == [trials[n].name for n in failed]
    assert len(found["finalists"]) == 3 - len(failed)
    assert bool(warnings) == (not ensemble)
