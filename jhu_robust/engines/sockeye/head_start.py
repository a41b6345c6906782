"""Initial weights that already do what a translator would spend its first few hundred updates learning.

The model stays an ordinary one of Sockeye's, because the table of positions is stored among its weights.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.init import orthogonal_

from jhu_robust.engines.pairs import Sentences
from jhu_robust.engines.sockeye.model_folder import SockeyeModel

# Sockeye's base of 10,000 leaves half of the dimensions almost constant over a sentence.
_POSITION_BASE = 300
_EMBEDDING_SCALE, _BRANCH_SCALE = 0.6, 0.3
_OWN_KEY_SCALE, _SOURCE_KEY_SCALE, _COPY_SCALE = 0.5, 0.7, 0.5
_COUNTED_TOKENS = 10**7


@torch.no_grad()
def give_head_start(network: SockeyeModel) -> None:
    """Attention starts out looking at similar states and passing them on (Trockman and Kolter 2023).

    So a target position first looks at the source near the same position, and reads its tokens.
    """
    for embeddings in {
        side.embedding.weight for side in (network.embedding_source, network.embedding_target)
    }:
        embeddings *= _EMBEDDING_SCALE
    for stack in network.encoder, network.decoder:
        _fill_with_positions(stack.pos_embedding.weight)
        for layer in stack.layers:
            layer.ff.ff2.weight *= _BRANCH_SCALE
            _attend_to_neighbours(layer.self_attention if stack is network.encoder else layer.autoregr_layer)
    for layer in network.decoder.layers:
        _copy_the_source(layer.enc_attention)


@torch.no_grad()
def expect_frequent_tokens(network: SockeyeModel, targets: Sentences) -> None:
    """The output layer starts out predicting each token as often as the text has it."""
    bias = network.output_layer.bias
    logarithms = np.log1p(np.bincount(targets.ids[:_COUNTED_TOKENS], minlength=len(bias)))
    bias.copy_(torch.from_numpy(logarithms - logarithms.mean()))


def _fill_with_positions(table: Tensor) -> None:
    positions, size = table.shape
    angles = torch.arange(positions)[:, None] / _POSITION_BASE ** (torch.arange(0, size, 2) / size)
    table.copy_(torch.hstack([angles.sin(), angles.cos()]))


def _attend_to_neighbours(block: Any) -> None:
    queries, keys, _ = block.ff_in.weight.chunk(3)
    keys.copy_(orthogonal_(queries, _OWN_KEY_SCALE))
    block.ff_out.weight *= _BRANCH_SCALE


def _copy_the_source(block: Any) -> None:
    keys, values = block.ff_kv.weight.chunk(2)
    block.ff_q.weight.copy_(orthogonal_(keys, _SOURCE_KEY_SCALE))
    block.ff_out.weight.copy_(_COPY_SCALE * orthogonal_(values).T)
