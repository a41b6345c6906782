"""Beam search by Sockeye's rules, which spends nothing on a hypothesis once it has ended, and sampling.

An ended hypothesis keeps its place in the beam, with its score divided by the length penalty.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.pairs import BEGIN_ID, END_ID, PAD_ID
from jhu_robust.engines.sampling import Hypotheses, draw_samples
from jhu_robust.engines.settings import DecodingSettings, Sampling
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import encoder_states, feed_forward, norm
from jhu_robust.engines.sockeye.layout import Layout, bias_hiding
from jhu_robust.engines.sockeye.model_folder import SockeyeModel

# On a CPU, the logits of so many hypotheses stay in the cache between the passes over them.
_CPU_BLOCK_ROWS = 128
_MULTIPLY_IN_PLACE = ("cpu",)
"""The devices whose attention reads its keys through a sparse product."""
_NO_DROPOUT = Dropout()

Ranked = list[tuple[list[int], float]]
"""A sentence's hypotheses with their scores, best first."""

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


@torch.inference_mode()
def beam_search(
    networks: Sequence[SockeyeModel], source: Tensor, limits: Tensor, settings: DecodingSettings
) -> list[Ranked]:
    """An ensemble averages probabilities. The scores add up in float32, whatever the models compute in."""
    sentences, beam, device = len(source), settings.beam, source.device
    decoders = [IncrementalDecoder(network, source, beam * int(limits.sum())) for network in networks]
    scores = torch.full((sentences * beam,), math.inf, device=device)
    written = torch.full((sentences * beam, 1), BEGIN_ID, device=device)
    parents = torch.arange(sentences, device=device)
    first_slots = slots = parents * beam
    scores[slots] = 0
    while len(slots):
        length, last = written.shape[1], written[slots, -1]
        states = [decoder.step(last, parents) for decoder in decoders]
        costs, tokens = _continuations(networks, states, beam, limits[slots // beam] <= length)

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


@torch.inference_mode()
def sampled(
    networks: Sequence[SockeyeModel],
    source: Tensor,
    limits: Tensor,
    settings: DecodingSettings,
    sampling: Sampling,
) -> list[Ranked]:
    """Gives `settings.beam` samples of each sentence, scored and ranked as by the beam search."""
    decoders = [
        IncrementalDecoder(network, source, settings.beam * int(limits.sum())) for network in networks
    ]

    def step(growing: Hypotheses) -> Iterator[Tensor]:
        written = functional.pad(growing.written, (1, 0), value=BEGIN_ID)
        states = [decoder.step(written[:, -1], growing.parents) for decoder in decoders]
        blocks = _next_probabilities(networks, states, limits[growing.sources] <= written.shape[1])
        return (summed.div_(len(networks)) for summed in blocks)

    unpadded = [[each for each in ids if each != PAD_ID] for ids in source.tolist()]
    stops, limit = source.new_tensor([END_ID]), int(limits.max())
    scored = (
        [([BEGIN_ID, *ids], cost / len(ids) ** settings.length_penalty) for ids, cost, _ in samples]
        for samples in draw_samples(step, unpadded, settings.beam, sampling, stops=stops, limit=limit)
    )
    return [sorted(each, key=lambda h: h[1]) for each in scored]


def _continuations(
    networks: Sequence[SockeyeModel], states: Sequence[Tensor], beam: int, must_end: Tensor
) -> tuple[Tensor, Tensor]:
    """Gives the costs and the ids of the likeliest next tokens. Only these few go through the logarithm."""
    blocks = _next_probabilities(networks, states, must_end)
    likeliest = [summed.topk(min(beam, summed.shape[1])) for summed in blocks]
    probabilities, tokens = map(torch.cat, zip(*likeliest, strict=True))
    return -(probabilities / len(networks)).log(), tokens


def _next_probabilities(
    networks: Sequence[SockeyeModel], states: Sequence[Tensor], must_end: Tensor
) -> Iterator[Tensor]:
    """Gives blocks of rows, each with the sum of the models' probabilities of the tokens that may follow."""
    blocks = -(-len(must_end) // _CPU_BLOCK_ROWS) if must_end.is_cpu else 1
    for ending, *own in zip(*(each.chunk(blocks) for each in (must_end, *states)), strict=True):
        summed = reduce(Tensor.add_, map(_probabilities, networks, own))
        summed[:, :END_ID] = 0
        summed[:, END_ID].clamp_(min=torch.finfo(summed.dtype).tiny * len(networks))
        summed[ending.nonzero().flatten(), END_ID + 1 :] = 0
        yield summed


def _probabilities(network: SockeyeModel, states: Tensor) -> Tensor:
    logits = functional.linear(states, network.output_layer.weight).float()
    return logits.add_(network.output_layer.bias).softmax(-1)


class IncrementalDecoder:
    """Runs a model's decoder one position at a time, for the hypotheses that are still growing.

    Each attention block has a table, with a row for every token's key and value in every head. Rows are never
    moved or copied. A hypothesis has only the places of the keys that it attends to, as heads x positions.
    """

    def __init__(self, network: SockeyeModel, source: Tensor, most_tokens: int) -> None:
        """`most_tokens` is how many tokens `step` may be given in all."""
        self._network, layout = network, Layout.unpacked(source)
        blocks = [layer.enc_attention for layer in network.decoder.layers]
        self._heads, (sentences, longest) = blocks[0].heads, source.shape
        # A sentence's padding stands for the tokens after it, so the last one needs some too.
        self._source_tables = [
            functional.pad(block.ff_kv(memory), (0, 0, 0, longest))
            for block, memory in zip(blocks, encoder_states(network, layout, _NO_DROPOUT), strict=True)
        ]
        starts = (layout.positions == 0).nonzero()
        self._source_places = self._places(starts + torch.arange(longest, device=source.device))
        self._padding = bias_hiding(source[:, None] == PAD_ID).expand_as(self._source_places)
        self._past_tables = [table.new_empty(most_tokens, table.shape[1]) for table in self._source_tables]
        self._past_places, self._tokens = source.new_empty(sentences, self._heads, 0), 0

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Gives each hypothesis's input to the output layer.

        `parents` are the hypotheses' rows in the step before, or at first their sentences.
        """
        network, positions = self._network, self._network.decoder.pos_embedding.weight
        position = positions[min(self._past_places.shape[2], len(positions) - 1)]
        states = torch.add(
            position, network.embedding_target.embedding(tokens), alpha=math.sqrt(len(position))
        )
        start, self._tokens = self._tokens, self._tokens + len(tokens)
        newest = self._places(torch.arange(start, self._tokens, device=tokens.device)[:, None])
        self._past_places = torch.cat([self._past_places.index_select(0, parents), newest], 2)
        self._source_places = self._source_places.index_select(0, parents)
        self._padding = self._padding.index_select(0, parents)
        to_past = _Attention(self._past_places, states.new_zeros(self._past_places.shape))
        to_source = _Attention(self._source_places, self._padding)

        tables = zip(network.decoder.layers, self._past_tables, self._source_tables, strict=True)
        for layer, past, source in tables:
            block = layer.autoregr_layer
            projected = block.ff_in(norm(layer.pre_autoregr_layer, states))
            past[start : self._tokens] = projected[:, block.depth :]
            change = to_past(block, projected[:, : block.depth], past)
            states = norm(layer.post_autoregr_layer, states + change)

            block = layer.enc_attention
            change = to_source(block, block.ff_q(norm(layer.pre_enc_attention, states)), source)
            states = feed_forward(layer, norm(layer.post_enc_attention, states + change), _NO_DROPOUT)
        return norm(network.decoder.final_process, states)

    def _places(self, tokens: Tensor) -> Tensor:
        """From the numbers of each hypothesis's tokens, gives the rows of their keys in each head."""
        heads = torch.arange(self._heads, device=tokens.device)
        return torch.add(heads[:, None], tokens[:, None], alpha=2 * self._heads)


class _Attention:
    """Attention in which each query has its own places in a table, with a bias for each."""

    def __init__(self, places: Tensor, bias: Tensor) -> None:
        self._places, self._bias = places.flatten(0, 1), bias.flatten(0, 1)

    def __call__(self, block: Any, queries: Tensor, table: Tensor) -> Tensor:
        depth = block.depth_per_head
        rows = table.view(-1, depth)
        weights = self._scores(queries.reshape(-1, depth), rows, depth**-0.5).softmax(-1)
        # A token's values follow its keys.
        context = functional.embedding_bag(
            self._places, rows[block.heads :], mode="sum", per_sample_weights=weights.to(rows.dtype)
        )
        return functional.linear(context.view(len(queries), -1), block.ff_out.weight)

    def _scores(self, queries: Tensor, keys: Tensor, scale: float) -> Tensor:
        places = self._places
        if queries.device.type not in _MULTIPLY_IN_PLACE:
            return torch.add(self._bias, torch.linalg.vecdot(keys[places], queries[:, None]), alpha=scale)
        # This product reads each key where it lies, which is several times faster than gathering the keys.
        starts = torch.arange(0, places.numel() + 1, places.shape[1])
        wanted = torch.sparse_csr_tensor(
            starts, places.flatten(), self._bias.flatten(), (len(queries), len(keys)), check_invariants=False
        )
        scores: Tensor = torch.sparse.sampled_addmm(wanted, queries, keys.t(), alpha=scale)
        return scores.values().view(places.shape)
