"""Our settings, as the arguments that Sockeye 1.18 and Sockeye 3 share."""

from typing import Any

from jhu_robust.engines.jobs import CorpusStatistics
from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.settings import ModelSettings

TYING = {"none": "none", "target": "trg_softmax", "all": "src_trg_softmax"}


def stack_arguments(settings: ModelSettings, layers: int, dropout: float) -> dict[str, Any]:
    """Of a `TransformerConfig`."""
    return {
        "model_size": settings.size,
        "attention_heads": settings.heads,
        "feed_forward_num_hidden": settings.feed_forward,
        "act_type": "relu",
        "num_layers": layers,
        "dropout_attention": dropout,
        "dropout_act": dropout,
        "dropout_prepost": dropout,
        "positional_embedding_type": "fixed",
        "preprocess_sequence": "n" if settings.norm == "pre" else "",
        "postprocess_sequence": "dr" if settings.norm == "pre" else "drn",
        "max_seq_len_source": settings.max_length + 1,
        "max_seq_len_target": settings.max_length + 1,
    }


def statistics_arguments(
    statistics: CorpusStatistics, vocabularies: Vocabularies, positions: int
) -> dict[str, Any]:
    """Of a `DataStatistics` with one bucket."""
    return statistics.model_dump() | {
        "size_vocab_source": len(vocabularies.source),
        "size_vocab_target": len(vocabularies.target),
        "buckets": [(positions, positions)],
        "num_sents_per_bucket": [statistics.num_sents],
    }
