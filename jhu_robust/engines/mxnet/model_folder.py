"""The folder that stock Sockeye 1.18 reads. Its `config` is never given to Sockeye's loader."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import mxnet as mx
from sockeye import utils

from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.mxnet.network import Network, Weights, model_config
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.engines.stock_config import read_stock_config
from jhu_robust.errors import EngineError, InputError


class StoredModel(NamedTuple):
    settings: ModelSettings
    vocabularies: Vocabularies
    network: Network
    weights: Weights


def load(folder: Path, context: Any) -> StoredModel:
    try:
        stored, vocabularies = read_stock_config(folder), Vocabularies.of_model(folder)
        network = Network(model_config(stored.model, vocabularies, stored.statistics), context)
        weights = read_weights(folder / WEIGHTS)
        require_fit(weights, network, folder / WEIGHTS)
    except (InputError, FileNotFoundError) as error:
        raise EngineError(f"{folder} is not a complete Sockeye model: {error}") from error
    placed = {name: array.as_in_context(context) for name, array in weights.items()}
    return StoredModel(stored.model, vocabularies, network, placed)


load_once = cache(load)
"""For the actions of a session, which leave the model as it is."""


def read_weights(file: Path) -> Weights:
    try:
        return dict(utils.load_params(str(file))[0])
    except (mx.MXNetError, AttributeError, ValueError) as error:
        raise InputError(f"{file} is damaged, or holds something other than weights.") from error


def require_fit(weights: Weights, network: Network, file: Path) -> None:
    shapes = {name: array.shape for name, array in weights.items()}
    for name, _ in sorted(shapes.items() ^ network.shapes.items()):
        raise InputError(f"{file} does not fit the model's configuration, at the parameter {name}.")


def write_weights(weights: Weights, file: Path) -> None:
    utils.save_params(dict(sorted(weights.items())), str(file))
    # MXNet does not report a write that fails.
    try:
        read_weights(file)
    except InputError:
        raise EngineError(f"{file} could not be written completely. Is the disk full?") from None


def write_description(network: Network, vocabularies: Vocabularies, folder: Path) -> None:
    vocabularies.write(folder)
    network.model.save_config(str(folder))
    network.model.save_version(str(folder))
