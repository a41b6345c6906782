"""Chooses each next token where Transformers decodes without a beam: the likeliest, or a sample."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from jhu_robust.engines.settings import Sampling

Ids = list[int]
IsOver = Callable[[int, Ids], bool]
"""Takes the number of a source in its batch, and what is written so far. It ends a runaway answer."""


class Chooser:
    """A logits processor, which leaves each row one token, and notes that token's log-probability.

    A row's random numbers follow from the seed and its source, so no sample depends on the rest of its batch.
    """

    def __init__(
        self, sources: Sequence[Ids], each: int, stops: Ids, sampling: Sampling | None, is_over: IsOver | None
    ) -> None:
        """Each source has `each` rows in a row."""
        self._each, self._stops, self._sampling, self._is_over = each, stops, sampling, is_over
        seed, rows = sampling.seed if sampling else 0, [(ids, n) for ids in sources for n in range(each)]
        self._random = [np.random.default_rng([seed, number, *ids]) for ids, number in rows]
        self._open = list(range(len(rows)))
        self.written: list[Ids] = [[] for _ in rows]
        self.log_probabilities = [0.0] * len(rows)

    def __call__(self, _: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        tokens = torch.full((len(logits),), self._stops[0], device=logits.device)
        if rows := self._open:
            scores = logits[rows].float().log_softmax(-1)
            tokens[rows] = chosen = self._drawn(scores, rows) if self._sampling else scores.argmax(-1)
            gains = scores.gather(1, chosen[:, None])[:, 0].tolist()
            for row, token, gain in zip(rows, chosen.tolist(), gains, strict=True):
                self.written[row].append(token)
                self.log_probabilities[row] += gain
            self._open = [row for row in rows if not self._has_ended(row)]
        return torch.full_like(logits, -torch.inf).scatter_(1, tokens[:, None], 0)

    def is_cut(self, row: int) -> bool:
        return row in self._open

    def _has_ended(self, row: int) -> bool:
        ids = self.written[row]
        return ids[-1] in self._stops or bool(self._is_over and self._is_over(row // self._each, ids))

    def _drawn(self, scores: torch.Tensor, rows: list[int]) -> torch.Tensor:
        assert self._sampling
        epsilon, width = self._sampling.epsilon, scores.shape[1]
        # No more than 1 / epsilon tokens can each be that likely.
        best, tokens = scores.topk(min(width, int(1 / epsilon) + 1) if epsilon else width)
        is_allowed = best.exp() >= epsilon
        is_allowed[:, 0] = True
        bounds = (
            (best / self._sampling.temperature).masked_fill(~is_allowed, -torch.inf).softmax(-1).cumsum(-1)
        )
        points = torch.tensor([self._random[row].random() for row in rows], device=scores.device)
        places = (bounds < points[:, None] * bounds[:, -1:]).sum(-1, keepdim=True)
        return tokens.gather(1, places.minimum(is_allowed.sum(-1, keepdim=True) - 1))[:, 0]
