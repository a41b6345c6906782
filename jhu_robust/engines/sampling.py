"""Draws translations from any model in torch, with epsilon sampling (Hewitt et al. 2022) and a temperature.

Samples that have the same tokens so far share one hypothesis, so the model reads each prefix only once.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from jhu_robust.engines.settings import Sampling

Ids = list[int]
IsOver = Callable[[int, Ids], bool]
"""Takes the number of a source in its batch, and what is written so far. It ends a runaway answer."""


class Hypotheses(NamedTuple):
    """Those that are still growing. At first each source has one, which is empty."""

    written: Tensor
    parents: Tensor
    """Their rows in the step before, or at first their sources."""
    sources: Tensor


class Sample(NamedTuple):
    ids: Ids
    cost: float
    """Its negative log-probability under the model, without epsilon or temperature."""
    is_cut: bool


def draw_samples(
    step: Callable[[Hypotheses], Iterable[Tensor]],
    sources: Sequence[Ids],
    count: int,
    sampling: Sampling,
    *,
    stops: Tensor,
    limit: int,
    is_over: IsOver | None = None,
) -> list[list[Sample]]:
    """Gives `count` samples for each source. Each ends with one of `stops`, or else after `limit` ids.

    `step` gives the probabilities of the next token, in blocks of rows and on the device of `stops`.
    """
    device, draws = stops.device, _draws(sources, count, limit, sampling.seed).to(stops.device)
    first = torch.arange(len(sources), device=device)
    open_ones = Hypotheses(first.new_empty(len(sources), 0), first, first)
    # These three have an entry for each sample that is still growing.
    numbers = torch.arange(len(sources) * count, device=device)
    rows, costs = numbers // count, torch.zeros(len(numbers), device=device)
    found: dict[int, Sample] = {}
    while len(numbers):
        position, drawn, done = open_ones.written.shape[1], [], 0
        for block in step(open_ones):
            drawn.append(
                _drawn(block, draws[position, open_ones.sources[done : done + len(block)]], sampling)
            )
            done += len(block)
        tokens, probabilities = (torch.cat(each)[rows, numbers % count] for each in zip(*drawn, strict=True))
        costs, vocabulary = costs - probabilities.log(), block.shape[1]
        continued, rows = (rows * vocabulary + tokens).unique(return_inverse=True)
        parents, last = continued // vocabulary, continued % vocabulary
        written, owners = (
            torch.cat([open_ones.written[parents], last[:, None]], 1),
            open_ones.sources[parents],
        )

        has_ended = torch.isin(last, stops)
        if is_over:
            has_ended |= has_ended.new_tensor(list(map(is_over, owners.tolist(), written.tolist())))
        goes_on = ~has_ended & (position + 1 < limit)
        stays = goes_on[rows]
        left = rows[~stays]
        finished = map(Sample, written[left].tolist(), costs[~stays].tolist(), (~has_ended[left]).tolist())
        found.update(zip(numbers[~stays].tolist(), finished, strict=True))
        open_ones = Hypotheses(written[goes_on], parents[goes_on], owners[goes_on])
        numbers, costs, rows = numbers[stays], costs[stays], (goes_on.cumsum(0) - 1)[rows[stays]]
    return [[found[source * count + number] for number in range(count)] for source in range(len(sources))]


def _draws(sources: Sequence[Ids], count: int, limit: int, seed: int) -> Tensor:
    """Gives numbers in (0, 1], as positions x sources x samples.

    A source seeds its own, so its samples depend neither on its batch nor on the threads.
    """
    own = [np.random.default_rng([seed, *ids]).random((limit, count), np.float32) for ids in sources]
    return torch.from_numpy(1 - np.stack(own, 1))


def _drawn(probabilities: Tensor, draws: Tensor, sampling: Sampling) -> tuple[Tensor, Tensor]:
    """Gives the token that each draw of a row picks there, and that token's probability under the model."""
    width = probabilities.shape[1]
    # No more than 1 / epsilon tokens can each be that likely.
    best, tokens = probabilities.topk(int(1 / max(sampling.epsilon, 1 / (width + 0.5))))
    # The likeliest token has a weight of 1, which no temperature can round to 0.
    weights = (best / best[:, :1]).pow_(1 / sampling.temperature)
    sums = weights.masked_fill_(best < best[:, :1].clamp(max=sampling.epsilon), 0).cumsum_(1)
    places = torch.searchsorted(sums, draws * sums[:, -1:])
    return tokens.gather(1, places), best.gather(1, places)
