"""Initial weights that already do what a translator would spend its first few hundred updates learning.

The model stays an ordinary one of Sockeye's, because the table of positions is stored among its weights.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.init import orthogonal_

from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.pairs import Pairs
from jhu_robust.engines.sockeye.model_folder import SockeyeModel
from jhu_robust.engines.sockeye.token_vectors import token_vectors
from jhu_robust.engines.streaming import RESERVED

# Sockeye's base of 10,000 leaves half of the dimensions almost constant over a sentence.
_POSITION_BASE = 300
_EMBEDDING_SCALE, _BRANCH_SCALE = 0.6, 0.3
_OWN_KEY_SCALE, _SOURCE_KEY_SCALE, _COPY_SCALE = 0.5, 0.7, 0.5
_OFFSET_LEAD, _OFFSET_SCALE = 2.8, 0.8
"""How far a head's score of its own offset is above that of the next one, and the weight of what it reads."""
_SHARE_OF_CHARACTERS = 0.9


@torch.no_grad()
def give_head_start(network: SockeyeModel) -> None:
    """Attention starts out looking at similar states and passing them on (Trockman and Kolter 2023).

    So a target position first looks at the source near the same position, and reads its tokens.
    """
    for stack in network.encoder, network.decoder:
        _fill_with_positions(stack.pos_embedding.weight)
        for layer in stack.layers:
            layer.ff.ff2.weight *= _BRANCH_SCALE
            _attend_to_neighbours(layer.self_attention if stack is network.encoder else layer.autoregr_layer)
    for layer in network.decoder.layers:
        _copy_the_source(layer.enc_attention)


@torch.no_grad()
def learn_from_counts(network: SockeyeModel, vocabularies: Vocabularies, data: Pairs) -> None:
    """A source token starts out close to its translations, so passing it on already translates it.

    The output layer starts out predicting each token as often as the text has it.
    """
    source, target = network.embedding_source.embedding.weight, network.embedding_target.embedding.weight
    vectors = token_vectors(data, (len(source), len(target)), source.shape[1], is_shared=source is target)
    source.copy_(_EMBEDDING_SCALE * vectors.source)
    for table in target, network.output_layer.weight:
        table.copy_(_EMBEDDING_SCALE * vectors.target)
    bias = network.output_layer.bias
    logarithms = np.log1p(np.pad(data.target_counts, (0, len(bias) - len(data.target_counts))))
    bias.copy_(torch.from_numpy(logarithms - logarithms.mean()))
    # Subwords learn more slowly with fixed offsets.
    if _has_characters(vocabularies.source):
        block = network.encoder.layers[0].self_attention
        _read_at_offsets(block, source, [(head // 2 + 1) * (-1) ** (head + 1) for head in range(block.heads)])
    if _has_characters(vocabularies.target):
        block = network.decoder.layers[0].autoregr_layer
        _read_at_offsets(block, target, [-1 - head for head in range(block.heads)])


def _has_characters(vocabulary: Collection[str]) -> bool:
    tokens = set(vocabulary) - set(RESERVED)
    return sum(len(token) == 1 for token in tokens) > _SHARE_OF_CHARACTERS * len(tokens)


def _frequencies(size: int) -> Tensor:
    return _POSITION_BASE ** -(torch.arange(0, size, 2) / size)


def _fill_with_positions(table: Tensor) -> None:
    positions, size = table.shape
    angles = torch.arange(positions)[:, None] * _frequencies(size)
    table.copy_(torch.hstack([angles.sin(), angles.cos()]))


def _attend_to_neighbours(block: Any) -> None:
    queries, keys, _ = block.ff_in.weight.chunk(3)
    keys.copy_(orthogonal_(queries, _OWN_KEY_SCALE))
    block.ff_out.weight *= _BRANCH_SCALE


def _copy_the_source(block: Any) -> None:
    keys, values = block.ff_kv.weight.chunk(2)
    block.ff_q.weight.copy_(orthogonal_(keys, _SOURCE_KEY_SCALE))
    block.ff_out.weight.copy_(_COPY_SCALE * orthogonal_(values).T)


def _read_at_offsets(block: Any, embeddings: Tensor, offsets: list[int]) -> None:
    """Each head reads the character at its own offset, so the first layer sees words as a convolution would.

    The embeddings leave the quickest waves of the position alone. A query is these, moved by the offset.
    """
    size, depth = block.depth, block.depth_per_head
    quick = size // 8
    if not (waves := min(depth // 2, quick)):
        return
    sines = torch.arange(waves) * quick // waves
    frequencies, of_position = _frequencies(size)[sines], torch.cat([sines, sines + size // 2])
    embeddings[:, of_position] = 0
    embeddings.copy_(_EMBEDDING_SCALE * normalize(embeddings))

    scale = (_OFFSET_LEAD * depth**0.5 / (1 - frequencies.cos()).sum()).sqrt()
    queries, keys, values = torch.zeros(3, block.heads, depth, size).unbind()
    of_token = torch.ones(size, dtype=torch.bool).index_fill_(0, of_position, False)
    for head, offset in enumerate(offsets):
        cos, sin = (offset * frequencies).cos().diag(), (offset * frequencies).sin().diag()
        turn = torch.vstack([torch.hstack([cos, sin]), torch.hstack([-sin, cos])])
        queries[head, : 2 * waves, of_position] = scale * turn
        keys[head, : 2 * waves, of_position] = scale * torch.eye(2 * waves)
        values[head, :, of_token] = orthogonal_(torch.empty(depth, size - 2 * waves))
    written = torch.zeros(size, size)
    written[of_token] = orthogonal_(torch.empty(size - 2 * waves, size), _OFFSET_SCALE)
    block.ff_in.weight.copy_(torch.cat([queries, keys, values]).flatten(0, 1))
    block.ff_out.weight.copy_(written)
