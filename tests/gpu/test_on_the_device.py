"""What must hold on a GPU, within the tolerance of bfloat16. A fall back to the CPU is an error here."""

import os

import pytest

from jhu_robust.engines.jobs import ScoreJob, TranslateJob
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.files import stored_lines
from jhu_robust.system import System
from jhu_robust.system.probe import try_device

SCHEDULE = {"schedule": "linear", "decay_updates": 500, "checkpoint_every": 100}


@pytest.fixture(scope="module")
def models(task):
    """An unbroken training, and one that was stopped and resumed."""
    unbroken = task.run(task.folder / "a", training=SCHEDULE, stopping={"patience": None})
    task.run(task.folder / "b", "half", training=SCHEDULE, stopping={"max_updates": 250})
    resumed = task.run(task.folder / "b", training=SCHEDULE, stopping={"patience": None})
    return (unbroken, resumed), tuple(task.folder / name / "snapshot/model" for name in "ab")


def test_a_resumed_training_ends_where_an_unbroken_one_does(models):
    unbroken, resumed = (result.checkpoints for result in models[0])
    assert [each.updates for each in resumed] == [each.updates for each in unbroken]
    assert resumed[-1].perplexity == pytest.approx(unbroken[-1].perplexity, rel=0.1)
    assert resumed[-1].perplexity < 1.5


def test_an_ensemble_translates(task, models, tmp_path):
    job = TranslateJob(
        models=models[1], source=task.valid.source, output=tmp_path / "out", decoding=DecodingSettings()
    )
    task.engine.translate(job)
    written = [" ".join(ranked[0].tokens) for ranked in job.results()]
    assert sum(map(str.__eq__, written, stored_lines(task.valid.target))) >= 0.9 * len(written)


def test_the_cpu_scores_the_weights_as_the_device_does(task, models, tmp_path):
    jobs = [ScoreJob(model=models[1][0], pairs=task.valid, output=tmp_path / name) for name in "ab"]
    task.engine.score(jobs[0])
    task.engine.with_gpus("").score(jobs[1])
    assert list(jobs[0].results()) == pytest.approx(list(jobs[1].results()), abs=0.01)


@pytest.mark.parametrize("name", ["general", "ensemble", "mbr"])
def test_a_stored_system_translates_on_the_default_backend(released_systems, name):
    with System(released_systems / name) as system:
        assert all(system.translate(["Le chat dort.", "Marie aime le jardin."]))


def test_doctor_finds_a_backend_or_a_remedy_for_each():
    tried = try_device("sockeye", os.environ["CUDA_VISIBLE_DEVICES"], print)
    assert ("CTranslate2" in tried.decoders) != bool(tried.ctranslate2_fault)
    # Only the extra `cuda` may be missing. With that library, CTranslate2 has to start.
    assert not tried.ctranslate2_fault or "cannot load CUDA 12's cuBLAS" in tried.ctranslate2_fault
