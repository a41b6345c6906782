"""A Sockeye model's decoder, one position at a time, for the hypotheses that are still growing."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import encoder_states, feed_forward, norm
from jhu_robust.engines.sockeye.layout import Layout
from jhu_robust.engines.sockeye.model_folder import SockeyeModel

_NO_DROPOUT = Dropout()


class IncrementalDecoder:
    """A hypothesis has a slot in a grid of sentences by beam. A sentence's slots share its source."""

    def __init__(self, network: SockeyeModel, source: Tensor, beam: int) -> None:
        self._network, self._sentences, self._beam = network, len(source), beam
        layout = Layout(source)
        self._padding = layout.padding_bias
        memories = encoder_states(network, layout, _NO_DROPOUT)
        blocks = [layer.enc_attention for layer in network.decoder.layers]
        self._memory = [
            layout.to_heads(block.ff_kv(memory), block)
            for block, memory in zip(blocks, memories, strict=True)
        ]
        self._past = [
            memories[0].new_empty(0, len(source), 2, block.heads, block.depth_per_head) for block in blocks
        ]
        """For each layer: position x hypothesis x key and value x heads x depth."""

    def step(self, tokens: Tensor, slots: Tensor, parents: Tensor) -> Tensor:
        """The probabilities of each one's next token. `parents` are their rows in the step before."""
        network, table = self._network, self._network.decoder.pos_embedding.weight
        position = table[min(len(self._past[0]), len(table) - 1)]
        states = torch.add(
            position, network.embedding_target.embedding(tokens), alpha=math.sqrt(len(position))
        )
        for index, layer in enumerate(network.decoder.layers):
            change = self._attend_to_past(index, norm(layer.pre_autoregr_layer, states), parents)
            states = norm(layer.post_autoregr_layer, states + change)
            change = self._attend_to_source(index, norm(layer.pre_enc_attention, states), slots)
            states = feed_forward(layer, norm(layer.post_enc_attention, states + change), _NO_DROPOUT)
        logits: Tensor = network.output_layer(norm(network.decoder.final_process, states))
        return logits.softmax(-1)

    def _attend_to_past(self, index: int, states: Tensor, parents: Tensor) -> Tensor:
        block, earlier = self._network.decoder.layers[index].autoregr_layer, self._past[index]
        projected = block.ff_in(states).view(len(states), 3, block.heads, block.depth_per_head)
        past = self._past[index] = earlier.new_empty(len(earlier) + 1, len(states), *earlier.shape[2:])
        torch.index_select(earlier, 1, parents, out=past[:-1])
        past[-1] = projected[:, 1:]
        keys, values = past.permute(2, 1, 3, 0, 4)
        context = functional.scaled_dot_product_attention(projected[:, 0, :, None], keys, values)
        return functional.linear(context.flatten(1), block.ff_out.weight)

    def _attend_to_source(self, index: int, states: Tensor, slots: Tensor) -> Tensor:
        block = self._network.decoder.layers[index].enc_attention
        grid = states.new_zeros(self._sentences * self._beam, block.depth)
        grid.index_copy_(0, slots, block.ff_q(states))
        queries = grid.view(self._sentences, self._beam, block.heads, -1).transpose(1, 2)
        keys, values = self._memory[index]
        context = functional.scaled_dot_product_attention(queries, keys, values, self._padding)
        return functional.linear(context.transpose(1, 2).reshape(-1, block.depth)[slots], block.ff_out.weight)
