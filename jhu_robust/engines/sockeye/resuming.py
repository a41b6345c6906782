"""What a learner on torch saves and restores, so that its training resumes exactly."""

from collections.abc import Mapping

import torch

from jhu_robust.engines.sockeye.adam import Adam
from jhu_robust.engines.sockeye.muon import Muon
from jhu_robust.engines.training.learner import Arrays


class Resumable:
    def __init__(self, weights: Mapping[str, torch.Tensor], optimizer: Adam | Muon) -> None:
        self._tensors = dict(weights) | {
            f"adam.{kind}.{index}": tensor
            for kind, tensors in optimizer.state.items()
            for index, tensor in enumerate(tensors)
        }

    def state(self) -> Arrays:
        return {name: tensor.detach().cpu().numpy() for name, tensor in self._tensors.items()}

    @torch.no_grad()
    def restore(self, state: Arrays) -> None:
        for name, tensor in self._tensors.items():
            tensor.copy_(torch.from_numpy(state[name]))
