"""What Sockeye 3 and pretrained models share in training: updates on one device or several, and resuming."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TypeVar, cast

import torch
from torch import Tensor, distributed

from jhu_robust.engines.pairs import Rows
from jhu_robust.engines.sockeye.optimizers import Adam, Muon
from jhu_robust.engines.training_loop import Processes
from jhu_robust.engines.training_state import Arrays

_Value = TypeVar("_Value")

# The others wait while the leader has an epoch's text written, which can take hours.
_LONGEST_WAIT = timedelta(days=1)


class Replicas(Processes):
    def __init__(self, count: int, device: torch.device) -> None:
        self._count = count
        self.rank = int(os.environ["RANK"]) if count > 1 else 0
        if count > 1:
            if device.type == "cuda":
                torch.cuda.set_device(self.rank)
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_LONGEST_WAIT)

    def from_leader(self, compute: Callable[[], _Value]) -> _Value:
        box = [compute() if self.leads else None]
        if self._count > 1:
            distributed.broadcast_object_list(box)
        return cast(_Value, box[0])

    def wait_for_all(self) -> None:
        if self._count > 1:
            distributed.barrier()

    def own_share(self, batches: Sequence[Rows]) -> Sequence[Rows]:
        """Whole batches where they divide evenly, since a device is faster on larger ones."""
        if len(batches) % self._count == 0:
            return batches[self.rank :: self._count]
        return [rows[self.rank :: self._count] for rows in batches if len(rows) > self.rank]

    def add_up(self, parameters: Iterable[Tensor], loss: Tensor) -> None:
        """In place. Each share was already divided by the whole update's tokens."""
        if self._count == 1:
            return
        parts = [loss]
        for parameter in parameters:
            if parameter.requires_grad:
                if parameter.grad is None:
                    parameter.grad = torch.zeros_like(parameter)
                parts.append(parameter.grad)
        flat = torch.cat([part.detach().flatten() for part in parts])
        distributed.all_reduce(flat)
        for part, summed in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
            part.detach().copy_(summed.view(part.shape))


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
