from dataclasses import fields

import pytest

from jhu_robust.errors import RecipeError
from jhu_robust.recipe import load_site
from jhu_robust.training.train import ContinueTrial


def trial_on(engine):
    return ContinueTrial(**dict.fromkeys(each.name for each in fields(ContinueTrial)) | {"engine": engine})


def test_a_training_asks_for_several_gpus_only_where_its_engine_can_use_them():
    assert trial_on("sockeye").needs.several_devices
    assert trial_on("mxnet").needs.gpu and not trial_on("mxnet").needs.several_devices


def test_later_sections_win_key_by_key_and_train_covers_every_training(tmp_path, monkeypatch):
    (tmp_path / "site.yaml").write_text(
        "default: {partition: cpu, account: 0123, minutes: 60, sbatch: {exclusive: true}}\n"
        "gpu: {partition: gpu, gpus: 1}\n"
        "kinds: {train: {gpus: 4, minutes: 900, sbatch: {nice: 5}}, continue-trial: {minutes: 30}}"
    )
    monkeypatch.setenv("JHU_ROBUST_SITE", str(tmp_path / "site.yaml"))
    found = load_site().resources(trial_on("sockeye"))
    assert (found.partition, found.account, found.gpus, found.minutes) == ("gpu", "0123", 4, 30)
    assert found.sbatch == {"exclusive": True, "nice": "5"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gpu:\n  partiton: a", "line 2: gpu.partiton: unknown key. Did you mean 'partition'"),
        ("kinds: {trainn: {gpus: 1}}", "no kind of step 'trainn'. Did you mean 'train'"),
        ("default: {minutes: 1h}", "default.minutes: should be a valid integer"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, cause):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(RecipeError, match=cause):
        load_site(tmp_path / "site.yaml")
