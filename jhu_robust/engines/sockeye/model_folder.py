"""Sockeye's model, and the folder that stock `sockeye-translate` reads."""

from functools import cache
from pathlib import Path
from typing import Any

import torch
from sockeye import constants, data_io, encoder, model, transformer, utils, vocab

from jhu_robust.engines.jobs import CorpusStatistics
from jhu_robust.engines.model_files import MIXTURES_FILE, WEIGHTS, Vocabularies
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.engines.sockeye.transparent_attention import add_transparent_attention
from jhu_robust.engines.stock_config import TYING, stack_arguments, statistics_arguments
from jhu_robust.errors import EngineError, InputError

SockeyeModel = Any

_WIDE = 512
"""A narrower model decodes about a tenth faster on a CPU if its matrices are stored column by column."""


def new_model(
    settings: ModelSettings, dropout: float, vocabularies: Vocabularies, statistics: CorpusStatistics
) -> SockeyeModel:
    positions = settings.max_length + 1

    def stack(layers: int) -> Any:
        arguments = stack_arguments(settings, layers, dropout)
        return transformer.TransformerConfig(**arguments, depth_key_value=settings.size)

    data = data_io.DataStatistics(
        **statistics_arguments(statistics, vocabularies, positions),
        average_len_target_per_bucket=[statistics.num_tokens_target / statistics.num_sents],
    )
    config = model.ModelConfig(
        config_data=data_io.DataConfig(data, positions, positions, 1, 1),
        vocab_source_size=len(vocabularies.source),
        vocab_target_size=len(vocabularies.target),
        config_embed_source=encoder.EmbeddingConfig(len(vocabularies.source), settings.size, 0.0),
        config_embed_target=encoder.EmbeddingConfig(len(vocabularies.target), settings.size, 0.0),
        config_encoder=stack(settings.encoder_layers),
        config_decoder=stack(settings.decoder_layers),
        weight_tying_type=TYING[settings.tying],
    )
    network = model.SockeyeModel(config)
    network.apply(model.initialize_parameters)
    # Sockeye 3 draws embeddings from a fixed range, whatever their size.
    for side in (network.embedding_source, network.embedding_target):
        if settings.embedding_init == "xavier":
            torch.nn.init.xavier_uniform_(side.embedding.weight)
        else:
            torch.nn.init.normal_(side.embedding.weight, std=settings.size**-0.5)
    if settings.transparent_attention:
        add_transparent_attention(network)
    return network


def inherit_weights(network: SockeyeModel, vocabularies: Vocabularies, folder: Path) -> None:
    """Sockeye would load weights under any vocabulary of the same size, and scramble the embeddings."""
    parent, parent_vocabularies = load(folder, torch.device("cpu"))
    if parent_vocabularies != vocabularies:
        raise InputError(f"Cannot continue from {folder}: it has a different vocabulary.")
    if _architecture(parent) != _architecture(network):
        raise InputError(f"Cannot continue from {folder}: it has a different architecture.")
    network.load_state_dict(parent.state_dict())


def load(folder: Path, device: torch.device) -> tuple[SockeyeModel, Vocabularies]:
    """The model is in training mode, with keys and values kept apart."""
    try:
        sources, targets = vocab.load_source_vocabs(str(folder)), vocab.load_target_vocabs(str(folder))
        utils.check_version(utils.load_version(str(folder / constants.VERSION_NAME)))
        network = model.SockeyeModel(model.SockeyeModel.load_config(str(folder / constants.CONFIG_NAME)))
        if (folder / MIXTURES_FILE).is_file():
            add_transparent_attention(network)
        network.load_parameters(str(folder / WEIGHTS), device)
        network.to(device)
    except Exception as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError):
            raise
        cause = str(error).partition("\n")[0]
        raise EngineError(f"{folder} is not a complete Sockeye model: {cause}") from error
    return network, Vocabularies(sources[0], targets[0])


@cache
def load_once(folder: Path, device: torch.device, dtype: torch.dtype) -> tuple[SockeyeModel, Vocabularies]:
    """For the actions of a session, which neither change the model nor save it.

    The matrices get `dtype`, or else autocast would convert them at each step. All else stays in float32.
    """
    network, vocabularies = load(folder, device)
    by_column = device.type == "cpu" and network.config.config_decoder.model_size < _WIDE
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear) or layer is network.output_layer:
            weight = layer.weight.to(dtype)
            layer.weight = torch.nn.Parameter(weight.t().contiguous().t() if by_column else weight)
    return network, vocabularies


def max_length(network: SockeyeModel) -> int:
    return int(network.max_supported_len_source) - 1


def output_ratio(network: SockeyeModel) -> float:
    """Sockeye's bound on output length over input length."""
    deviations = constants.DEFAULT_NUM_STD_MAX_OUTPUT_LENGTH
    return float(network.length_ratio_mean + deviations * network.length_ratio_std)


def save_description(network: SockeyeModel, vocabularies: Vocabularies, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save_config(str(folder))
    network.save_version(str(folder))
    vocab.save_source_vocabs([vocabularies.source], str(folder))
    vocab.save_target_vocabs([vocabularies.target], str(folder))


def save_weights(network: SockeyeModel, path: Path) -> None:
    # Given a name, torch writes it into the file, and equal weights would differ in their checksums.
    with path.open("wb") as stream:
        network.save_parameters(stream)


def _architecture(network: SockeyeModel) -> object:
    shapes = {name: weights.shape for name, weights in network.state_dict().items()}
    return shapes, network.config.config_encoder.attention_heads, network.config.weight_tying_type
