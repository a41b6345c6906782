"""Beam search by Sockeye's rules, which spends nothing on a hypothesis once it has ended.

An ended hypothesis keeps its place in the beam, with its score divided by the length penalty.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from jhu_robust.engines.settings import DecodingSettings
from jhu_robust.engines.sockeye.incremental import IncrementalDecoder
from jhu_robust.engines.sockeye.model_folder import SockeyeModel
from jhu_robust.engines.streaming import BEGIN, END, PAD, RESERVED

_BEGIN, _END, _PAD = map(RESERVED.index, (BEGIN, END, PAD))


@torch.inference_mode()
def beam_search(
    networks: Sequence[SockeyeModel], source: Tensor, limits: Tensor, settings: DecodingSettings
) -> list[list[tuple[list[int], float]]]:
    """Each sentence's hypotheses with their scores, best first. An ensemble averages probabilities."""
    sentences, beam, device = len(source), settings.beam, source.device
    decoders = [IncrementalDecoder(network, source, beam) for network in networks]
    scores = torch.full((sentences * beam,), math.inf, device=device)
    written = torch.full((sentences * beam, 1), _BEGIN, device=device)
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
        candidate_tokens = torch.full(candidates.shape, _PAD, device=device).index_copy_(0, slots, tokens)
        scores, chosen = candidates.view(sentences, -1).topk(beam, largest=False)
        tokens = candidate_tokens.view(sentences, -1).gather(1, chosen).flatten()
        origins = (chosen // costs.shape[1] + first_slots[:, None]).flatten()

        scores = scores.flatten()
        scores = torch.where(tokens == _END, scores / length**settings.length_penalty, scores)
        written = torch.cat([written[origins], tokens[:, None]], 1)
        growing = ((tokens > _END) & scores.isfinite()).nonzero().flatten()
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
    """The likeliest next tokens and their costs. Only these few go through the logarithm."""
    summed[:, :_END] = 0
    summed[:, _END].clamp_(min=torch.finfo(summed.dtype).tiny * models)
    summed[must_end.nonzero().flatten(), _END + 1 :] = 0
    probabilities, tokens = summed.topk(min(beam, summed.shape[1]))
    return -(probabilities / models).log(), tokens
