"""The two optimisers on torch. Neither is a `torch.optim.Optimizer`, whose first use imports the compiler."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor
from torch.optim.adam import adam

from jhu_robust.engines.settings import TrainingSettings

# Each Newton-Schulz step maps a singular value s to a s + b s³ + c s⁵.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_STEPS = 5
_SMALLEST_NORM = 1e-12
# Sockeye keeps queries, keys and values in one matrix. Each is a map of its own.
_STACKED = {"ff_in": 3, "ff_kv": 2}


class Adam:
    """Runs torch's fused Adam kernel."""

    def __init__(self, parameters: Iterable[Tensor], settings: TrainingSettings) -> None:
        self._parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self._settings = settings
        self.state = {
            "means": [torch.zeros_like(parameter) for parameter in self._parameters],
            "squares": [torch.zeros_like(parameter) for parameter in self._parameters],
            "steps": [parameter.new_zeros(()) for parameter in self._parameters],
        }

    @torch.no_grad()
    def step(self, rate: float) -> None:
        if self._settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm)
        adam(
            self._parameters,
            [parameter.grad for parameter in self._parameters if parameter.grad is not None],
            self.state["means"],
            self.state["squares"],
            [],
            self.state["steps"],
            fused=True,
            amsgrad=False,
            beta1=self._settings.adam_betas[0],
            beta2=self._settings.adam_betas[1],
            lr=rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )
        self.forget_gradients()

    def forget_gradients(self) -> None:
        for parameter in self._parameters:
            parameter.grad = None


def orthogonalized(matrices: Tensor) -> Tensor:
    """A batch of matrices, each with its singular vectors kept and its singular values near 1."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if is_tall else matrices
    wide = wide / wide.norm(dim=(1, 2), keepdim=True).clamp(min=_SMALLEST_NORM)
    for _ in range(_STEPS):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=_B, alpha=_C), wide, beta=_A)
    return wide.mT if is_tall else wide


class Muon:
    """Muon (Jordan et al., 2024) for the matrices of the layers, with Adam for all other weights.

    Muon replaces a matrix's momentum by the nearest orthogonal matrix, so that rare directions learn as fast
    as common ones. Its steps are scaled to the size of Adam's (Liu et al., 2025), so one learning rate serves
    both.
    """

    def __init__(self, weights: Mapping[str, Tensor], settings: TrainingSettings) -> None:
        self._settings = settings
        self._weights = [each for each in weights.values() if each.requires_grad]
        self._matrices = {
            name: each for name, each in weights.items() if ".layers." in name and each.dim() == 2
        }
        others = (each for name, each in weights.items() if name not in self._matrices)
        self._adam = Adam(others, settings.model_copy(update={"clip_norm": None}))
        self._momenta = [torch.zeros_like(each) for each in self._matrices.values()]
        self.state = self._adam.state | {"momenta": self._momenta}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        settings = self._settings
        if settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._weights, settings.clip_norm)
        by_shape: dict[torch.Size, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        for (name, matrix), momentum in zip(self._matrices.items(), self._momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - settings.muon_momentum)
            ahead = matrix.grad.lerp_(momentum, settings.muon_momentum)
            parts = _STACKED.get(name.split(".")[-2], 1)
            for part, direction in zip(matrix.chunk(parts), ahead.chunk(parts), strict=True):
                by_shape[part.shape].append((part, direction))
        for shape, pairs in by_shape.items():
            steps = orthogonalized(torch.stack([direction for _, direction in pairs]))
            size = rate * settings.muon_scale * math.sqrt(max(shape))
            for (part, _), step in zip(pairs, steps, strict=True):
                part.mul_(1 - rate * settings.muon_decay).sub_(step, alpha=size)
        self._adam.step(rate)
        self.forget_gradients()

    def forget_gradients(self) -> None:
        for each in self._weights:
            each.grad = None
