"""Beam search by Sockeye's rules, which spends nothing on a hypothesis once it has ended.

An ended hypothesis keeps its place in the beam, with its score divided by the length penalty.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.pairs import BEGIN_ID, END_ID, PAD_ID
from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import Layout, encoder_states, feed_forward, norm
from jhu_robust.engines.sockeye.model_folder import SockeyeModel


@torch.inference_mode()
def beam_search(
    networks: Sequence[SockeyeModel], source: Tensor, limits: Tensor, settings: DecodingSettings
) -> list[list[tuple[list[int], float]]]:
    """Gives each sentence's hypotheses with their scores, best first. An ensemble averages probabilities."""
    sentences, beam, device = len(source), settings.beam, source.device
    decoders = [IncrementalDecoder(network, source, beam) for network in networks]
    scores = torch.full((sentences * beam,), math.inf, device=device)
    written = torch.full((sentences * beam, 1), BEGIN_ID, device=device)
    parents = torch.arange(sentences, device=device)
    first_slots = slots = parents * beam
    scores[slots] = 0
    while len(slots):
        length = written.shape[1]
        probabilities = decoders[0].step(written[slots, -1], slots, parents)
        for decoder in decoders[1:]:
            probabilities += decoder.step(written[slots, -1], slots, parents)
        costs, tokens = _continuations(probabilities, len(decoders), beam, limits[slots // beam] <= length)

        # Each slot's candidates: its best continuations, or itself if it has ended.
        candidates = torch.full((len(scores), costs.shape[1]), math.inf, device=device)
        candidates[:, 0] = scores
        candidates[slots] = scores[slots, None] + costs
        candidate_tokens = torch.full(candidates.shape, PAD_ID, device=device).index_copy_(0, slots, tokens)
        scores, chosen = candidates.view(sentences, -1).topk(beam, largest=False)
        tokens = candidate_tokens.view(sentences, -1).gather(1, chosen).flatten()
        origins = (chosen // costs.shape[1] + first_slots[:, None]).flatten()

        scores = scores.flatten()
        scores = torch.where(tokens == END_ID, scores / length**settings.length_penalty, scores)
        written = torch.cat([written[origins], tokens[:, None]], 1)
        growing = ((tokens > END_ID) & scores.isfinite()).nonzero().flatten()
        parents, slots = torch.searchsorted(slots, origins[growing]), growing
    found = list(zip(written.tolist(), scores.tolist(), strict=True))
    return [
        sorted(
            ((ids, score) for ids, score in found[start : start + beam] if score < math.inf),
            key=lambda h: h[1],
        )
        for start in first_slots.tolist()
    ]


def _continuations(summed: Tensor, models: int, beam: int, must_end: Tensor) -> tuple[Tensor, Tensor]:
    """Gives the costs and the ids of the likeliest next tokens. Only these few go through the logarithm."""
    summed[:, :END_ID] = 0
    summed[:, END_ID].clamp_(min=torch.finfo(summed.dtype).tiny * models)
    summed[must_end.nonzero().flatten(), END_ID + 1 :] = 0
    probabilities, tokens = summed.topk(min(beam, summed.shape[1]))
    return -(probabilities / models).log(), tokens


_NO_DROPOUT = Dropout()


class IncrementalDecoder:
    """Runs a model's decoder one position at a time, for the hypotheses that are still growing.

    A hypothesis has a slot in a grid of sentences by beam. A sentence's slots share its source.
    """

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
        """Gives the probabilities of each hypothesis's next token. `parents` are their earlier rows."""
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
