"""From our settings to Sockeye 1.18's configuration objects."""

from typing import Any

from sockeye import constants, data_io, encoder, loss, model, transformer

from jhu_robust.engines.jobs import CorpusStatistics
from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.engines.stock_config import TYING, stack_arguments, statistics_arguments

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
