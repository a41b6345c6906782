"""Sockeye 1.18's model, run on batches of any shape, and the folder that stock Sockeye reads it from.

A folder's `config` is never given to Sockeye's own loader, which would run code.
"""

from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import mxnet as mx
import numpy as np
from numpy.typing import NDArray
from sockeye import constants, data_io, encoder, loss, model, transformer, utils

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import CorpusStatistics
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.pairs import PAD_ID, Pairs, Rows
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.engines.stock_config import TYING, read_stock_config, stack_arguments, statistics_arguments
from jhu_robust.errors import EngineError, InputError

BUCKET_WIDTH = 10
"""Sockeye's default, in training and in decoding."""


def model_config(
    settings: ModelSettings,
    vocabularies: Vocabularies,
    statistics: CorpusStatistics,
    dropout: float = 0.0,
    label_smoothing: float = 0.0,
) -> Any:
    positions, (source, target) = settings.max_length + 1, map(len, vocabularies)

    def stack(layers: int) -> Any:
        return transformer.TransformerConfig(**stack_arguments(settings, layers, dropout))

    data = data_io.DataStatistics(
        **statistics_arguments(statistics, vocabularies, positions),
        mean_len_target_per_bucket=[statistics.num_tokens_target / statistics.num_sents],
    )
    return model.ModelConfig(
        config_data=data_io.DataConfig(data, positions, positions, 1, source_with_eos=True),
        vocab_source_size=source,
        vocab_target_size=target,
        config_embed_source=encoder.EmbeddingConfig(source, settings.size, 0.0),
        config_embed_target=encoder.EmbeddingConfig(target, settings.size, 0.0),
        config_encoder=stack(settings.encoder_layers),
        config_decoder=stack(settings.decoder_layers),
        # Not normalised by batch, since an update may hold several.
        config_loss=loss.LossConfig(
            constants.CROSS_ENTROPY, target, constants.LOSS_NORM_BATCH, label_smoothing
        ),
        weight_tying=settings.tying != "none",
        weight_tying_type=TYING[settings.tying],
    )


Weights = dict[str, Any]

_INPUTS = ("source", "target", "labels")
_CACHED_GRAPHS = 256


def choose_context(parent: Parent) -> Any:
    if mx.context.num_gpus():
        return mx.gpu()
    parent.falls_back_to_cpu("this build of MXNet", lambda: "Install a CUDA build of it in its environment.")
    return mx.cpu()


class _Graph(NamedTuple):
    symbol: Any
    operation: Any
    inputs: list[str]


class Network:
    def __init__(self, config: Any, context: Any) -> None:
        self.model, self.context = model.SockeyeModel(config), context
        self._loss = loss.get_loss(config.config_loss)
        self._graph = lru_cache(_CACHED_GRAPHS)(self._build)

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        symbol = self._graph(2, 2, True).symbol
        shapes, _, _ = symbol.infer_shape(source=(1, 2), target=(1, 2), labels=(2,))
        named = zip(symbol.list_arguments(), shapes, strict=True)
        return {name: shape for name, shape in sorted(named) if name not in _INPUTS}

    def fresh_weights(self, initializer: Any) -> Weights:
        attributes = self._graph(2, 2, True).symbol.attr_dict()
        weights = {name: mx.nd.zeros(shape) for name, shape in self.shapes.items()}
        for name, array in weights.items():
            initializer(mx.init.InitDesc(name, attributes.get(name)), array)
        return weights

    def add_gradients(self, weights: Weights, data: Pairs, rows: Rows) -> float:
        """Adds the gradients of the summed smoothed loss to the weights, and gives the summed true loss."""
        with mx.autograd.record():
            probabilities, labels = self._run(weights, data, rows, trains=True)
        probabilities.backward()
        wanted = mx.nd.pick(probabilities.detach(), labels).asnumpy()[labels.asnumpy() != PAD_ID]
        return -float(np.log(np.maximum(wanted, np.finfo(np.float32).tiny), dtype=np.float64).sum())

    def losses(self, weights: Weights, data: Pairs, batch_tokens: int) -> NDArray[np.float64]:
        def of_batch(rows: Rows) -> list[float]:
            logits, labels = self._run(weights, data, rows, trains=False)
            by_token = mx.nd.pick(logits.log_softmax(), labels) * (labels != PAD_ID)
            return list(-by_token.asnumpy().reshape(len(rows), -1).sum(axis=1, dtype=np.float64))

        return data.losses(batch_tokens, of_batch)

    def _run(self, weights: Weights, data: Pairs, rows: Rows, trains: bool) -> tuple[Any, Any]:
        source, target, labels = data.padded(rows)
        given = zip(_INPUTS, (source, target, labels.ravel()), strict=True)
        arrays = weights | {name: mx.nd.array(ids, self.context, "float32") for name, ids in given}
        graph = self._graph(source.shape[1], target.shape[1], trains)
        return graph.operation(*(arrays[name] for name in graph.inputs)), arrays["labels"]

    def _build(self, source_length: int, target_length: int, trains: bool) -> _Graph:
        """Builds the graph for one pair of lengths, because Sockeye fixes them in it."""
        parts = self.model
        source, target, labels = map(mx.sym.Variable, _INPUTS)
        factors = source.expand_dims(2)
        embedded = parts.embedding_source.encode(factors, utils.compute_lengths(source), source_length)
        written = parts.embedding_target.encode(target, utils.compute_lengths(target), target_length)
        states, _ = parts.decoder.decode_sequence(*parts.encoder.encode(*embedded), *written)
        logits = parts.output_layer(states.reshape((-3, 0)))
        symbol = self._loss.get_loss(logits, labels) if trains else logits
        return _Graph(symbol, mx.nd.CachedOp(symbol), symbol.list_inputs())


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
"""The actions of a session share this model, so they must not change it."""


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
