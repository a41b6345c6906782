import json
import random
import shutil

import numpy as np
import pytest

from jhu_robust.engines.stock_config import read_stock_config
from jhu_robust.errors import EngineError, InputError
from jhu_robust.system import System, wrap_model


@pytest.fixture
def model(stock, tmp_path):
    return shutil.copytree(stock.model, tmp_path / "model", symlinks=True)


@pytest.fixture
def refused(stock, model, tmp_path):
    def wrap(message, subwords=stock.folder / "subwords", pair="fr-en", **options):
        with pytest.raises(InputError, match=message):
            wrap_model(model, [subwords], pair, tmp_path / "out/system", **options)
        assert not list(tmp_path.glob("out/*"))

    return wrap


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_configuration_never_runs_code(stock, model, refused, tmp_path):
    code = f"\nextra: !!python/object/apply:os.mkdir [{tmp_path}/ran]\n"
    system = shutil.copytree(stock.system, tmp_path / "system")
    for folder in model, system / "models/1":
        (folder / "config").write_text((folder / "config").read_text() + code)
    refused("not a Sockeye model's configuration: could not determine a constructor")
    with pytest.raises(EngineError, match="not a complete Sockeye model"):
        list(System(system, "sockeye").translate(["Le chat voit un chien."]))
    assert not (tmp_path / "ran").exists()


def test_nothing_of_a_configuration_is_passed_on_but_what_we_understand(stock, model, tmp_path):
    with (model / "config").open("a") as config:
        config.write(f"extra: !!python/object/apply:numpy.save [{tmp_path}/ran.npy, 1]\n")
    wrapped = wrap_model(model, [stock.folder / "subwords"], "fr-en", tmp_path / "theirs")
    assert wrapped.checksums() == System(stock.system).checksums()
    assert not (tmp_path / "ran.npy").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("config", "encoder: !Transformer", "encoder: !RecurrentEncoder", "config_encoder is 'RecurrentEnc"),
        ("config", "type: fixed", "type: learned", "positional_embedding_type is 'learned'"),
        ("config", "num_source_factors: 1", "num_source_factors: 2", "num_source_factors is 2"),
        ("config", "postprocess_sequence: dr", "postprocess_sequence: drn", "layer normalisation must"),
        ("config", "num_layers: 1", "num_layers: 2", "does not fit the model's configuration"),
        ("config", "num_layers: 1", "num_layers: 1000000000", "too large"),
        ("config", "  model_size: 32", "", "it lacks 'model_size'"),
        ("version", ".1", ".3", "models of Sockeye 1.18, 3.0 and 3.1 can be read"),
        ("vocab.trg.0.json", '"<unk>": 1', '"<unk>": 7', "must number its tokens from 0"),
    ],
)
def test_a_model_that_we_cannot_run_is_refused_by_name(model, refused, file, old, new, message):
    edit(model / file, old, new)
    refused(message)


def test_weights_that_are_damaged_missing_or_elsewhere(stock, model, refused, tmp_path):
    (model / "params.best").resolve().write_bytes(b"PK")
    refused("is damaged")
    (model / "params.best").unlink()
    refused("has no params.best. Name the checkpoint with --weights")
    (model / "params.best").symlink_to(stock.model / "params.best")
    refused("leads out of the model's folder")


def test_mxnet_weights_under_sockeye_3_are_not_called_damaged(stock, model, refused):
    if stock.engine.name != "sockeye":
        pytest.skip("Sockeye 1.18's weights are MXNet's")
    with (model / "params.best").open("wb") as stream:
        np.savez(stream, **{"output_layer.weight": np.zeros((2, 2))})
    refused("holds MXNet's weights.*mx_to_pt")


def test_subwords_that_are_not_the_models(model, refused, tmp_path):
    (tmp_path / "codes").write_text("#version: 0.2\nx y\n")
    refused("does not match the model's fr vocabulary", tmp_path / "codes")
    refused("line 1, is not a merge", model / "config")
    refused("Give --kytea the model", tmp_path / "codes", "ja-en")
    refused("Did you mean 'moses'", tokenizer="Moses")
    refused("There is no file", weights="params.00009")


def test_a_system_is_not_replaced(stock):
    with pytest.raises(InputError, match="exists already"):
        wrap_model(stock.model, [stock.folder / "subwords"], "fr-en", stock.system)


def test_a_damaged_configuration_gives_settings_or_a_named_error(model):
    lines, draw, refusals = (model / "config").read_text().splitlines(), random.Random(1), 0
    values = [None, -1, 0, 1.5, 1e400, "x", [], {}, {"a": []}, True]
    for _ in range(200):
        number = draw.randrange(len(lines))
        key = lines[number].partition(":")[0]
        damage = draw.choice(["", f"{key}: {json.dumps(draw.choice(values))}", f"{key}: .inf", "\0"])
        (model / "config").write_text("\n".join([*lines[:number], damage, *lines[number + 1 :]]))
        try:
            assert read_stock_config(model).model.size == 32
        except InputError as error:
            refusals += 1
            assert str(model / "config") in str(error)
    assert 0 < refusals < 200
