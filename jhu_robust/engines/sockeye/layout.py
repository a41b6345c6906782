"""Moves activations between one row for each real token and the padded shape that attention needs."""

import math
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from jhu_robust.engines.pairs import PAD_ID


class Layout:
    def __init__(self, padded_ids: Tensor) -> None:
        self._padded = padded_ids
        self.sentences, self._length = padded_ids.shape
        real = (padded_ids != PAD_ID).flatten()
        self._places = real.nonzero().squeeze(1)
        # Padding repeats the token before it, which nothing attends to and no gradient reaches.
        self._rows = real.cumsum(0) - 1
        self.ids, self.positions = padded_ids.flatten()[self._places], self._places % self._length
        self._orders: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    @cached_property
    def padding_bias(self) -> Tensor:
        return _bias((self._padded == PAD_ID)[:, None, None, :])

    @cached_property
    def future_bias(self) -> Tensor:
        return _bias(self._padded.new_ones(self._length, self._length, dtype=torch.bool).triu(1))

    def to_heads(self, projected: Tensor, block: Any) -> tuple[Tensor, ...]:
        """One tensor of sentences x heads x length x depth for each projection that stands side by side."""
        parts, depth = projected.shape[1] // block.depth, block.depth_per_head
        spread, gather = self._order(parts, block.heads)
        padded: Tensor = _Spread.apply(projected.view(-1, depth), spread, gather)  # type: ignore[no-untyped-call]
        padded = padded.view(parts, self.sentences, block.heads, self._length, depth)
        return padded.unbind() if parts > 1 else (padded.squeeze(0),)

    def from_heads(self, context: Tensor) -> Tensor:
        _, gather = self._order(1, context.shape[1])
        return context.reshape(-1, context.shape[3]).index_select(0, gather).view(len(self.ids), -1)

    def _order(self, parts: int, heads: int) -> tuple[Tensor, Tensor]:
        """With a row for each token and head, one copy both pads and transposes."""
        if (parts, heads) not in self._orders:
            length, sentence = self._length, self._places // self._length
            part, head = (torch.arange(count, device=sentence.device) for count in (parts, heads))
            spread = (self._rows.view(-1, 1, length) * parts + part[:, None, None, None]) * heads + head[
                :, None
            ]
            blocks = (part[:, None] * self.sentences + sentence[:, None, None]) * heads + head
            self._orders[parts, heads] = (
                spread.flatten(),
                (blocks * length + self.positions[:, None, None]).flatten(),
            )
        return self._orders[parts, heads]


class _Spread(torch.autograd.Function):
    """Autograd would add up the gradients of the repeats, which are known to be zero."""

    @staticmethod
    def forward(context: Any, rows: Tensor, spread: Tensor, gather: Tensor) -> Tensor:
        context.gather = gather
        return rows.index_select(0, spread)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return outer[0].index_select(0, context.gather), None, None


def _bias(hidden: Tensor) -> Tensor:
    return torch.zeros(hidden.shape, device=hidden.device).masked_fill_(hidden, -math.inf)
