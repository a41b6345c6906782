"""What must hold on a GPU, within the tolerance of bfloat16. A fall back to the CPU is an error here."""

import os
import shutil
from types import SimpleNamespace

import pytest

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import ExportJob, ScoreJob, TranslateJob
from jhu_robust.engines.settings import DecodingSettings, Sampling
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


def decoded(task, name, model, folder, on_the_cpu=False, **options):
    engine, warnings = get_engine(name), []
    if name == "ctranslate2":
        task.engine.export(ExportJob(model=model, output=(model := folder / "exported")))
    job = TranslateJob(models=(model,), source=task.valid.source, output=folder / "out", **options)
    listener = SimpleNamespace(report=lambda *_: None, warn=warnings.append)
    (engine.with_gpus("") if on_the_cpu else engine).translate(job, listener)
    return list(job.results()), warnings


@pytest.mark.parametrize("name", ["sockeye", "ctranslate2"])
@pytest.mark.parametrize("factor", [1, 2**24], ids=["as trained", "beyond float16"])
def test_half_precision_finds_what_the_cpu_does(task, models, tmp_path, name, factor):
    """The factor leaves the model's function as it is, and scales up the activations within one layer."""
    import torch

    shutil.copytree(models[1][0], model := tmp_path / "model")
    weights = torch.load(model / "params.best", map_location="cpu")
    for part, scale in ("ff1.weight", factor), ("ff1.bias", factor), ("ff2.weight", 1 / factor):
        weights[f"decoder.layers.0.ff.{part}"] *= scale
    torch.save(weights, model / "params.best")
    (found, warnings), (exact, _) = (decoded(task, name, model, tmp_path, on_cpu) for on_cpu in (False, True))
    same = [(a.score, b.score) for (a,), (b,) in zip(found, exact, strict=True) if a.tokens == b.tokens]
    assert len(same) >= 0.9 * len(exact) and all(abs(a - b) < 0.03 for a, b in same)
    overflows = factor > 1 and name == "ctranslate2" and bool(os.environ["CUDA_VISIBLE_DEVICES"])
    assert any("overflows in float16" in each for each in warnings) == overflows


def test_samples_are_mostly_right_and_come_again_with_their_seed(task, models, tmp_path):
    options = {
        "decoding": DecodingSettings(beam=16),
        "nbest": 16,
        "sampling": Sampling(epsilon=0, temperature=1),
    }
    first, second = (decoded(task, "sockeye", models[1][0], tmp_path, **options)[0] for _ in range(2))
    pools = [[" ".join(each.tokens) for each in ranked] for ranked in first]
    assert first == second and any(len(set(pool)) > 1 for pool in pools)
    assert sum(map(list.count, pools, stored_lines(task.valid.target))) > 0.4 * 16 * len(pools)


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
