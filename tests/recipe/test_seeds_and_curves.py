import subprocess
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.whole import seed_groups
from jhu_robust.recipe.tensorboard import CurveWriter
from jhu_robust.workflow import Role, RunStatus, StepStatus


def groups(*overrides):
    return seed_groups(graph_of(load_recipe("fr-en", overrides=overrides)).systems.values())


def test_systems_that_differ_only_in_a_seed_are_repeats():
    assert groups() == [["general", "general-2"], ["adapted", "adapted-2"]]
    assert groups("systems.general-2.training.dropout=0.3") == []
    assert groups("systems.general-2.training.seed=13", "systems.adapted-2.training.seed=13") == []


def test_writing_events_does_not_load_torch_into_the_driver(tmp_path):
    script = (
        "import pathlib, sys; from jhu_robust.recipe.tensorboard import _write_events\n"
        "_write_events(pathlib.Path('events'), []); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
    assert (tmp_path / "events").stat().st_size


def test_the_events_follow_a_training_that_grows_shrinks_or_is_replaced(tmp_path):
    def shown_after(*perplexities):
        rows = [
            {"updates": n, "epochs": 1, "perplexity": each, "train_perplexity": 1, "learning_rate": 1}
            for n, each in enumerate(perplexities, 1)
        ]
        step = StepStatus("any name", "cached", key="key", role=Role("train", "trial-01"))
        status = RunStatus("finished", [step], [])
        CurveWriter(tmp_path, lambda _: {"checkpoints": rows}).observe(status)
        events = EventAccumulator(str(tmp_path / "tensorboard/trial-01")).Reload()
        return tuple(event.value for event in events.Scalars("perplexity/validation"))

    for curve in [(9, 8), (9, 8), (9, 8, 7, 6), (9, 8, 5), (9,), (4, 3)]:
        assert shown_after(*curve) == curve
