"""Draws translations at random, with epsilon sampling (Hewitt et al. 2022) and a temperature.

Samples that have the same tokens so far share one hypothesis, so the model reads each prefix only once.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from jhu_robust.engines.pairs import BEGIN_ID, END_ID, PAD_ID
from jhu_robust.engines.settings import DecodingSettings, Sampling
from jhu_robust.engines.sockeye.beam_search import IncrementalDecoder, Ranked, next_probabilities
from jhu_robust.engines.sockeye.model_folder import SockeyeModel


@torch.inference_mode()
def draw_samples(
    networks: Sequence[SockeyeModel],
    source: Tensor,
    limits: Tensor,
    settings: DecodingSettings,
    sampling: Sampling,
) -> list[Ranked]:
    """Gives `settings.beam` samples of each sentence, scored and ranked as by the beam search."""
    sentences, count, device = len(source), settings.beam, source.device
    decoders = [IncrementalDecoder(network, source, count * int(limits.sum())) for network in networks]
    draws = _draws(source, limits, count, sampling.seed)
    written = torch.full((sentences * count, draws.shape[0] + 1), PAD_ID, device=device)
    written[:, 0] = BEGIN_ID
    costs = torch.zeros(sentences * count, device=device)

    # Each sample that is still growing belongs to a hypothesis, and each hypothesis to a sentence.
    growing = torch.arange(sentences * count, device=device)
    hypotheses = growing // count
    parents = owners = torch.arange(sentences, device=device)
    last, length = torch.full_like(parents, BEGIN_ID), 1
    while len(growing):
        states = [decoder.step(last, parents) for decoder in decoders]
        blocks = next_probabilities(networks, states, limits[owners] <= length)
        drawn = [
            _drawn(block / len(networks), draws[length - 1, owners[rows]], sampling) for rows, block in blocks
        ]
        tokens, probabilities = (
            torch.cat(each)[hypotheses, growing % count] for each in zip(*drawn, strict=True)
        )
        written[growing, length] = tokens
        costs[growing] -= probabilities.log()

        goes_on, vocabulary = tokens != END_ID, len(networks[0].output_layer.bias)
        continued, hypotheses = (hypotheses * vocabulary + tokens)[goes_on].unique(return_inverse=True)
        parents, last = continued // vocabulary, continued % vocabulary
        growing, owners, length = growing[goes_on], owners[parents], length + 1
    scores = costs / (written[:, 1:] != PAD_ID).sum(1) ** settings.length_penalty
    found = list(zip(written[:, :length].tolist(), scores.tolist(), strict=True))
    return [sorted(found[start : start + count], key=lambda h: h[1]) for start in range(0, len(found), count)]


def _draws(source: Tensor, limits: Tensor, count: int, seed: int) -> Tensor:
    """Gives numbers in (0, 1], as positions x sentences x samples.

    A sentence seeds its own, so its samples depend neither on its batch nor on the threads.
    """
    draws = np.zeros((int(limits.max()), len(source), count), np.float32)
    for row, (ids, limit) in enumerate(zip(source.tolist(), limits.tolist(), strict=True)):
        generator = np.random.default_rng([seed, *(each for each in ids if each != PAD_ID)])
        draws[:limit, row] = generator.random((count, limit), np.float32).T
    return torch.from_numpy(1 - draws).to(source.device)


def _drawn(probabilities: Tensor, draws: Tensor, sampling: Sampling) -> tuple[Tensor, Tensor]:
    """Gives the token that each draw of a row picks there, and that token's probability under the model."""
    highest = probabilities.amax(1, keepdim=True)
    is_barred = probabilities < highest.clamp(max=sampling.epsilon)
    # The likeliest token has a weight of 1, which no temperature can round to 0.
    weights = (probabilities / highest).masked_fill_(is_barred, 0).pow_(1 / sampling.temperature)
    sums = weights.cumsum_(1)
    tokens = torch.searchsorted(sums, draws * sums[:, -1:])
    return tokens, probabilities.gather(1, tokens)
