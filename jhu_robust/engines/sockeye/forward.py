"""The teacher-forced pass through a Sockeye model: its weights and its result, with less work.

Activations have one row for each real token. They are padded only inside attention.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.pairs import PAD_ID, Pairs, Rows
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.layout import Layout
from jhu_robust.engines.sockeye.model_folder import SockeyeModel
from jhu_robust.engines.sockeye.transparent_attention import is_transparent, mix


class Batch(NamedTuple):
    """Padded ids on their device."""

    source: torch.Tensor
    target: torch.Tensor
    labels: torch.Tensor

    @classmethod
    def of(cls, pairs: Pairs, rows: Rows, device: torch.device) -> "Batch":
        return cls(*(torch.from_numpy(ids).to(device) for ids in pairs.padded(rows)))

    @property
    def real_labels(self) -> torch.Tensor:
        return self.labels[self.labels != PAD_ID]


def encoder_states(network: SockeyeModel, source: Layout, dropout: Dropout) -> list[Tensor]:
    """Gives the states that each decoder layer attends to."""
    assert network.training, "in evaluation mode Sockeye interleaves the weights of keys and values"
    states = dropout(_embed(network.embedding_source, network.encoder, source))
    outputs = [states]
    for layer in network.encoder.layers:
        block = layer.self_attention
        heads = source.to_heads(block.ff_in(norm(layer.pre_self_attention, states)), block)
        change = _attend(block, source, heads, source.own_bias, dropout)
        states = feed_forward(layer, norm(layer.post_self_attention, dropout.add(states, change)), dropout)
        outputs = [*outputs, states] if is_transparent(network) else []
    if is_transparent(network):
        # Under pre-norm no layer's output is normalised, so the final normalisation comes after the mixing.
        return [norm(network.encoder.final_process, mixed) for mixed in mix(network, outputs, dropout)]
    return [norm(network.encoder.final_process, states)] * len(network.decoder.layers)


def decoder_states(network: SockeyeModel, batch: Batch, dropout: Dropout) -> Tensor:
    """Gives the input of the output layer, with a row for each of `batch.real_labels`."""
    source, target = Layout.packed(batch.source, batch.target)
    memories, source_bias = encoder_states(network, source, dropout), target.bias_towards(source)
    states = dropout(_embed(network.embedding_target, network.decoder, target))
    for layer, memory in zip(network.decoder.layers, memories, strict=True):
        block = layer.autoregr_layer
        heads = target.to_heads(block.ff_in(norm(layer.pre_autoregr_layer, states)), block)
        change = _attend(block, target, heads, target.future_bias, dropout)
        states = norm(layer.post_autoregr_layer, dropout.add(states, change))

        block = layer.enc_attention
        heads = target.to_heads(block.ff_q(norm(layer.pre_enc_attention, states)), block)
        heads += source.to_heads(block.ff_kv(memory), block)
        change = _attend(block, target, heads, source_bias, dropout)
        states = feed_forward(layer, norm(layer.post_enc_attention, dropout.add(states, change)), dropout)
    return norm(network.decoder.final_process, states[: target.tokens])


def feed_forward(layer: Any, states: Tensor, dropout: Dropout) -> Tensor:
    hidden = layer.ff.ff1(norm(layer.pre_ff, states))
    change = dropout.relu_then_linear(hidden, layer.ff.ff2.weight, layer.ff.ff2.bias)
    return norm(layer.post_ff, dropout.add(states, change))


def norm(process_block: Any, states: Tensor) -> Tensor:
    return states if process_block.layer_norm is None else process_block.layer_norm(states)


def _embed(embedding: Any, stack: Any, layout: Layout) -> Tensor:
    positions = stack.pos_embedding.weight[layout.positions]
    return torch.add(positions, embedding.embedding(layout.ids), alpha=math.sqrt(positions.shape[1]))


def _attend(block: Any, layout: Layout, heads: tuple[Tensor, ...], bias: Tensor, dropout: Dropout) -> Tensor:
    queries, keys, values = heads
    bias = bias.to(queries.dtype)
    # On the CPU, torch's fused attention has no dropout, and is several times slower in bfloat16.
    if dropout.applies_own_masks(queries) or (queries.is_cpu and queries.dtype == torch.bfloat16):
        scores = (queries * block.depth_per_head**-0.5) @ keys.transpose(2, 3)
        # The bias needs no gradient, and changes none.
        scores.detach().add_(bias)
        context = dropout(scores.softmax(-1)) @ values
    else:
        context = functional.scaled_dot_product_attention(queries, keys, values, bias, dropout.rate)
    return functional.linear(layout.from_heads(context), block.ff_out.weight)
