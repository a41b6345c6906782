"""Where the tokens of a batch stand inside attention, which alone needs padding.

Several short sentences share a sequence there, and masks keep them apart. That leaves little padding, and
lets the sequences have the few round lengths at which a processor's bfloat16 code is fast.
"""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.pairs import PAD_ID, Ids

# torch's bfloat16 kernels take so many values at once, and the rest of a row one by one.
_ROUND_LENGTH = 32
# oneDNN generates code for each new shape of a product, so the number of rows should repeat.
_ROUND_ROWS = 64
_PADDING = -1


class Layout:
    """Moves activations between one row for each token and the padded sequences that attention needs."""

    def __init__(self, padded_ids: Tensor, starts: Tensor, shape: tuple[int, int], round_rows: int) -> None:
        """`starts` has each sentence's first place, counted through all sequences of the `shape`."""
        self._sequences, self._length = shape
        sentence, position = (padded_ids != PAD_ID).nonzero().unbind(1)
        self.tokens, places = len(position), starts[sentence] + position
        # Nothing attends to padding or to the spare rows, so they may hold anything, and get no gradient.
        self._rows = places.new_zeros(math.prod(shape))
        self._rows[places] = torch.arange(self.tokens, device=places.device)
        self._sentences = torch.full_like(self._rows, _PADDING).index_put_((places,), sentence).view(shape)
        self.ids, self.positions, self._places = (
            functional.pad(each, (0, -self.tokens % round_rows))
            for each in (padded_ids[sentence, position], position, places)
        )
        self._orders: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}

    @classmethod
    def unpacked(cls, padded_ids: Tensor) -> Self:
        """Gives each sentence a sequence of its own, and has no spare rows."""
        sentences, length = padded_ids.shape
        starts = torch.arange(sentences, device=padded_ids.device) * length
        return cls(padded_ids, starts, (sentences, length), round_rows=1)

    @classmethod
    def packed(cls, *sides: Tensor) -> list[Self]:
        """Gives the layouts of a source and its target, in which a pair has the same sequence."""
        lengths = torch.stack([(side != PAD_ID).sum(1) for side in sides], 1).cpu().numpy()
        room = -(-lengths.max(0) // _ROUND_LENGTH) * _ROUND_LENGTH
        starts, sequences = _pack(lengths, room)
        return [
            cls(side, torch.from_numpy(own).to(side.device), (sequences, int(length)), _ROUND_ROWS)
            for side, own, length in zip(sides, starts.T, room, strict=True)
        ]

    @cached_property
    def own_bias(self) -> Tensor:
        return self.bias_towards(self)

    @cached_property
    def future_bias(self) -> Tensor:
        return self.own_bias + torch.full_like(self.own_bias[0, 0], -math.inf).triu(1)

    def bias_towards(self, keys: "Layout") -> Tensor:
        """Hides the keys of other sentences. Padding sees all, because a softmax over nothing is NaN."""
        own = self._sentences[:, None, :, None]
        return bias_hiding((own != keys._sentences[:, None, None, :]) & (own != _PADDING))

    def to_heads(self, projected: Tensor, block: Any) -> tuple[Tensor, ...]:
        """One tensor of sequences x heads x length x depth for each projection that stands side by side."""
        parts, depth = projected.shape[1] // block.depth, block.depth_per_head
        spread, gather = self._order(parts, block.heads)
        real = self.tokens * parts * block.heads
        padded: Tensor = _Spread.apply(projected.view(-1, depth), spread, gather, real)  # type: ignore[no-untyped-call]
        padded = padded.view(parts, self._sequences, block.heads, self._length, depth)
        return padded.unbind() if parts > 1 else (padded.squeeze(0),)

    def from_heads(self, context: Tensor) -> Tensor:
        _, gather = self._order(1, context.shape[1])
        return context.reshape(-1, context.shape[3]).index_select(0, gather).view(len(self.ids), -1)

    def _order(self, parts: int, heads: int) -> tuple[Tensor, Tensor]:
        """With a row for each token and head, one copy both pads and transposes."""
        if (parts, heads) not in self._orders:
            length, places = self._length, self._places[:, None, None]
            part, head = (torch.arange(count, device=places.device)[:, None] for count in (parts, heads))
            spread = (self._rows.view(-1, 1, length) * parts + part[:, None, None]) * heads + head
            blocks = (part * self._sequences + places // length) * heads + head.T
            self._orders[parts, heads] = spread.flatten(), (blocks * length + places % length).flatten()
        return self._orders[parts, heads]


def bias_hiding(hidden: Tensor) -> Tensor:
    return torch.zeros(hidden.shape, device=hidden.device).masked_fill_(hidden, -math.inf)


def _pack(lengths: Ids, room: Ids) -> tuple[Ids, int]:
    """Gives each pair's first place on both sides, and the number of sequences.

    A sequence takes the longest pairs that are left while they fit, and then the shortest.
    """
    order = np.argsort((lengths / room).max(1), kind="stable").tolist()
    pairs, (source_room, target_room) = lengths.tolist(), room.tolist()
    starts, sequences, short, long = [(0, 0)] * len(pairs), 0, 0, len(pairs) - 1
    while short <= long:
        source = target = 0
        for takes_long in True, False:
            while short <= long:
                pair = order[long if takes_long else short]
                source_end, target_end = source + pairs[pair][0], target + pairs[pair][1]
                if source_end > source_room or target_end > target_room:
                    break
                starts[pair] = sequences * source_room + source, sequences * target_room + target
                source, target = source_end, target_end
                short, long = (short, long - 1) if takes_long else (short + 1, long)
        sequences += 1
    return np.array(starts), sequences


class _Spread(torch.autograd.Function):
    """Autograd would add up the gradients of the padding, which are known to be zero."""

    @staticmethod
    def forward(context: Any, rows: Tensor, spread: Tensor, gather: Tensor, real_rows: int) -> Tensor:
        context.gather, context.real_rows = gather, real_rows
        return rows.index_select(0, spread)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        gradient = outer[0].index_select(0, context.gather)
        gradient[context.real_rows :] = 0
        return gradient, None, None, None
