"""Dropout whose masks are cheap to draw and depend only on the seed and the update."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_LEVELS = 2**16


class Dropout:
    """On a GPU this is torch's own. On a CPU torch draws one double for each element, serially."""

    def __init__(self, rate: float = 0.0, seed: int = 0) -> None:
        self.rate = rate
        self._threshold = min(round(rate * _LEVELS), _LEVELS - 1)
        self._scale = _LEVELS / (_LEVELS - self._threshold)
        self._bits = np.random.SFC64(seed)

    def __call__(self, values: Tensor) -> Tensor:
        if not self.applies_own_masks(values):
            return functional.dropout(values, self.rate)
        return values * self._mask(values, self._scale)

    def add(self, residual: Tensor, values: Tensor) -> Tensor:
        if not self.applies_own_masks(values):
            return residual + self(values)
        return torch.addcmul(residual, values, self._mask(residual), value=self._scale)

    def relu_then_linear(self, values: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """Overwrites `values`."""
        if not self.applies_own_masks(values):
            return functional.linear(self(values.relu_()), weight, bias)
        # ReLU passes no gradient where its result is 0, so this mask need not be kept or applied twice.
        values.detach().mul_(self._mask(values))
        return torch.addmm(bias, values.relu_(), weight.t(), alpha=self._scale)

    def applies_own_masks(self, values: Tensor) -> bool:
        return self.rate > 0 and values.device.type == "cpu"

    def _mask(self, values: Tensor, kept: float = 1.0) -> Tensor:
        draws = self._bits.random_raw((values.numel() + 3) // 4).view(np.uint16)[: values.numel()]
        # numpy has no bfloat16, and converting to it would take most of the time. So this multiplies bits.
        bits = values.new_tensor([kept]).view(torch.uint8).numpy().view(f"i{values.itemsize}")
        return torch.from_numpy((draws >= self._threshold) * bits).view(values.dtype).view(values.shape)
