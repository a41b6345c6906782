"""Continued training of each family, and what can be done with its result."""

import re
import runpy
import shutil

import pytest

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import AverageJob, InterpolateJob, TokenFiles
from jhu_robust.engines.pretrained.jobs import Model, Prompting, TuneJob
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, write_json, write_lines
from jhu_robust.system import System, export_model
from jhu_robust.system.outside import store
from tests.pretrained.models import FAMILIES, TEXT

pytestmark = pytest.mark.long_recipe

ENGINE = get_engine("transformers")
SOURCES, TARGETS = TEXT[:16:2], TEXT[1:16:2]


def asking(family):
    """The tiny chat model has no room for the usual prompt."""
    return {"prompt": "{text}"} if family == "chat" else {}


@pytest.fixture
def tune(tiny, tmp_path):
    files = TokenFiles(tmp_path / "source", tmp_path / "target")
    write_lines(files.source, SOURCES)
    write_lines(files.target, TARGETS)

    def train(family, name, updates, lora_rank=None, devices=1, dropout=0.1, batch_tokens=60):
        job = TuneJob(
            state=tmp_path / name,
            output=tmp_path / f"{name}-{updates}",
            model=ModelSettings(),
            training=TrainingSettings(
                batch_tokens=batch_tokens, learning_rate=0.003, checkpoint_every=4, dropout=dropout
            ),
            stopping=StoppingSettings(max_updates=updates),
            validation=(files,),
            continue_from=tiny(family),
            pretrained=Model(folder=tiny(family), pair="fr-en", prompting=Prompting(**asking(family))),
            lora_rank=lora_rank,
            devices=devices,
        )
        return ENGINE.train(job, lambda _: [files]), job.output

    return train


def weights(folder):
    from safetensors.numpy import load_file

    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("family", "lora_rank"),
    [("t5", None), ("marian", 4), ("nllb", 4), ("mbart", None), ("chat", 4), ("chat", None)],
)
def test_the_trained_model_decodes_with_the_loss_that_its_training_saw(tune, family, lora_rank):
    import numpy as np

    result, snapshot = tune(family, "state", 8, lora_rank, dropout=0.0)
    best = min(each.perplexity for each in result.checkpoints)
    with System(snapshot / "model", threads=1, pair="fr-en", settings=asking(family)) as system:
        losses = list(system.translator.losses(zip(SOURCES, TARGETS, strict=True), None))
    per_token, tokens = zip(*losses, strict=True)
    assert best < result.initial_perplexity
    assert np.average(per_token, weights=tokens) == pytest.approx(np.log(best), abs=0.02)


@pytest.mark.parametrize(("family", "lora_rank"), [("marian", None), ("chat", 4)])
def test_a_resumed_training_ends_exactly_as_an_unbroken_one(tune, family, lora_rank):
    tune(family, "broken", 6, lora_rank)
    resumed, unbroken = (tune(family, name, 12, lora_rank) for name in ("broken", "whole"))
    assert resumed[0] == unbroken[0]
    if family == "marian":
        assert not weights(resumed[1] / "model")["model.shared.weight"][-1].any(), "its start stays zero"
    assert sha256(resumed[1] / "model/model.safetensors") == sha256(unbroken[1] / "model/model.safetensors")


def test_two_devices_make_the_updates_of_one(tune):
    one, two = (tune("chat", f"on-{count}", 4, 4, count, dropout=0.0)[0] for count in (1, 2))
    assert two.checkpoints[0].perplexity == pytest.approx(one.checkpoints[0].perplexity, rel=1e-2)


def test_lora_leaves_the_embeddings_and_weights_can_be_mixed(tune, tiny, tmp_path):
    from safetensors.numpy import load_file

    result, snapshot = tune("t5", "state", 8, lora_rank=2, dropout=0.0)
    ENGINE.interpolate(
        InterpolateJob(start=tiny("t5"), end=snapshot / "model", share=0.25, output=tmp_path / "mix")
    )
    ENGINE.average(AverageJob(snapshot=snapshot, checkpoints=result.best, output=tmp_path / "mean"))
    start, end, mix, mean = map(
        weights, (tiny("t5"), snapshot / "model", tmp_path / "mix", tmp_path / "mean")
    )
    name = "encoder.block.0.layer.0.SelfAttention.q.weight"
    adapters = [load_file(path) for path in (snapshot / "checkpoints").iterdir()]
    assert all(".lora_" in key for each in adapters for key in each)
    halves = [name.replace("weight", f"lora_{half}.default.weight") for half in "BA"]
    first, second = (start[name] + 2 * each[halves[0]] @ each[halves[1]] for each in adapters)
    assert (start["shared.weight"] == end["shared.weight"]).all() and (start[name] != end[name]).any()
    assert mix[name] == pytest.approx(0.75 * start[name] + 0.25 * end[name], abs=1e-5)
    assert mean[name] == pytest.approx((first + second) / 2, abs=1e-5)


def test_gradient_checkpointing_changes_no_update_of_a_chat_model(tune):
    """Both batches hold all the pairs, but only the second size is large enough to need it."""
    kept, recomputed = (tune("chat", f"of-{size}", 4, 4, batch_tokens=size)[0] for size in (10**4, 10**7))
    assert kept.checkpoints[0].perplexity == pytest.approx(recomputed.checkpoints[0].perplexity, rel=1e-4)
    assert kept.checkpoints[0].perplexity < kept.initial_perplexity


def test_a_pickle_is_loaded_only_when_that_is_asked_for(tiny, tmp_path):
    import torch
    from safetensors.torch import load_file

    folder = shutil.copytree(tiny("t5"), tmp_path / "model")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="allow_pickle=true"):
        list(System(folder, pair="fr-en").translate(SOURCES[:1]))
    pairs = [(SOURCES[0], TARGETS[0])]
    with (
        System(folder, pair="fr-en", settings={"allow_pickle": True}) as old,
        System(tiny("t5"), pair="fr-en") as new,
    ):
        store(folder, "fr-en", tmp_path / "system", {"allow_pickle": True})
        with System(tmp_path / "system") as stored:
            assert list(old.score(pairs)) == list(new.score(pairs)) == list(stored.score(pairs))
    assert not list((tmp_path / "system").rglob("*.bin"))

    (folder / "model-0.safetensors").touch()
    write_json(
        folder / "model.safetensors.index.json", {"weight_map": {"shared.weight": "pytorch_model.bin"}}
    )
    with pytest.raises(InputError, match=r"takes weights from pytorch_model\.bin"):
        System(folder, pair="fr-en").load()


def test_missing_weights_are_not_made_up(tiny, tmp_path):
    from safetensors.numpy import save_file

    folder = shutil.copytree(tiny("t5"), tmp_path / "model")
    kept = {name: each for name, each in weights(folder).items() if "final_layer_norm" not in name}
    save_file(kept, folder / "model.safetensors", {"format": "pt"})
    with System(folder, pair="fr-en") as system, pytest.raises(InputError, match="lacks 2 of its weights"):
        list(system.translate(SOURCES[:1]))


def by_the_model_card(folder, sentence, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.S)
    (folder.parent / "example.py").write_text(code.replace('".", "..."', f"{str(folder)!r}, {sentence!r}"))
    capsys.readouterr()
    runpy.run_path(str(folder.parent / "example.py"))
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("family", sorted({*FAMILIES} - {"marian", "m2m100", "mbart50", "t5", "madlad"}))
def test_the_example_on_an_exported_models_card_translates_as_the_system_does(tiny, tmp_path, family, capsys):
    with System(tiny(family), threads=1, pair="fr-en", settings={"beam": 1}) as system:
        system.translator.options = system.translator.options.model_copy(update={"is_tuned": True})
        ((ours,),) = system.translator.candidates(SOURCES[:1], 1, None, None)
        folders = export_model(system, tmp_path / "exported")
    assert len(folders) == 2
    for folder in folders.values():
        assert by_the_model_card(folder, SOURCES[0], capsys)[:12] == ours.text[:12] != ""


def test_a_sockeye_model_is_exported_and_an_ensemble_is_not(cli, released_systems, tmp_path, capsys):
    cli("export", released_systems / "general", "-o", tmp_path / "exported")
    with System(released_systems / "general", threads=1) as system:
        (ours,) = system.translate(["Le chat dort."])
    assert by_the_model_card(tmp_path / "exported", "Le chat dort.", capsys) == ours
    refusal = cli("export", released_systems / "ensemble", "-o", tmp_path / "other", fails=True)
    assert "Only a single model" in refusal.stderr and not (tmp_path / "other").exists()
