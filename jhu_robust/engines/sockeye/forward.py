"""The teacher-forced pass through a Sockeye model: its weights and its result, with less copying.

Activations stay flat, one row for each position, and take a batch's shape only inside attention.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.sockeye.batching import PAD_ID, Batch
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.model_folder import SockeyeModel


def encoder_states(network: SockeyeModel, source: Tensor, dropout: Dropout) -> Tensor:
    assert network.training, "in evaluation mode Sockeye interleaves the weights of keys and values"
    padding = padding_bias(source)
    states = dropout(_embed(network.embedding_source, network.encoder, source))
    for layer in network.encoder.layers:
        change = _self_attention(
            layer.self_attention, norm(layer.pre_self_attention, states), len(source), padding, dropout
        )
        states = feed_forward(layer, norm(layer.post_self_attention, dropout.add(states, change)), dropout)
    return norm(network.encoder.final_process, states)


def decoder_states(network: SockeyeModel, batch: Batch, dropout: Dropout) -> Tensor:
    """What the output layer takes, for each target position in the order of `batch.labels.flatten()`."""
    sentences, length = batch.target.shape
    memory, padding = encoder_states(network, batch.source, dropout), padding_bias(batch.source)
    future = _bias(torch.ones(length, length, dtype=torch.bool, device=batch.target.device).triu(1))

    def cross_attention(block: Any, states: Tensor) -> Tensor:
        (queries,) = split_heads(block.ff_q(states), sentences, block)
        keys, values = split_heads(block.ff_kv(memory), sentences, block)
        return _attend(block, queries, keys, values, padding, dropout)

    states = dropout(_embed(network.embedding_target, network.decoder, batch.target))
    for layer in network.decoder.layers:
        change = _self_attention(
            layer.autoregr_layer, norm(layer.pre_autoregr_layer, states), sentences, future, dropout
        )
        states = norm(layer.post_autoregr_layer, dropout.add(states, change))
        change = cross_attention(layer.enc_attention, norm(layer.pre_enc_attention, states))
        states = feed_forward(layer, norm(layer.post_enc_attention, dropout.add(states, change)), dropout)
    return norm(network.decoder.final_process, states)


def feed_forward(layer: Any, states: Tensor, dropout: Dropout) -> Tensor:
    hidden = layer.ff.ff1(norm(layer.pre_ff, states))
    change = dropout.relu_then_linear(hidden, layer.ff.ff2.weight, layer.ff.ff2.bias)
    return norm(layer.post_ff, dropout.add(states, change))


def padding_bias(source: Tensor) -> Tensor:
    return _bias((source == PAD_ID)[:, None, None, :])


def _self_attention(block: Any, states: Tensor, sentences: int, bias: Tensor, dropout: Dropout) -> Tensor:
    queries, keys, values = split_heads(block.ff_in(states), sentences, block)
    return _attend(block, queries, keys, values, bias, dropout)


def _embed(embedding: Any, stack: Any, ids: Tensor) -> Tensor:
    positions = stack.pos_embedding.weight[: ids.shape[1]]
    return torch.add(positions, embedding.embedding(ids), alpha=math.sqrt(positions.shape[1])).flatten(0, 1)


def norm(process_block: Any, states: Tensor) -> Tensor:
    return states if process_block.layer_norm is None else process_block.layer_norm(states)


def _bias(hidden: Tensor) -> Tensor:
    return torch.zeros(hidden.shape, device=hidden.device).masked_fill_(hidden, -math.inf)


def split_heads(projected: Tensor, sentences: int, block: Any) -> tuple[Tensor, ...]:
    """One tensor of sentences x heads x length x depth for each projection that stands side by side."""
    parts = projected.view(
        sentences, -1, projected.shape[1] // block.depth, block.heads, block.depth_per_head
    )
    views = parts.unbind(2) if parts.shape[2] > 1 else (parts.squeeze(2),)
    return tuple(view.transpose(1, 2) for view in views)


def _attend(
    block: Any, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, dropout: Dropout
) -> Tensor:
    if dropout.applies_own_masks(queries):
        # torch's fused attention has no dropout on the CPU.
        scores = torch.add(bias, queries @ keys.transpose(2, 3), alpha=block.depth_per_head**-0.5)
        context = dropout(scores.softmax(-1)) @ values
    else:
        context = functional.scaled_dot_product_attention(
            queries, keys, values, bias.to(queries.dtype), dropout.rate
        )
    return functional.linear(context.transpose(1, 2).reshape(-1, block.depth), block.ff_out.weight)
