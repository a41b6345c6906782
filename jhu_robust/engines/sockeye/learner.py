"""What Sockeye 3 and pretrained models share in training: updates on one device or several, and resuming."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from jhu_robust.engines.batching import Shrinking, cut
from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import TrainingJob
from jhu_robust.engines.pairs import Pairs, Rows
from jhu_robust.engines.settings import TrainingSettings
from jhu_robust.engines.sockeye.device import choose_device, mixed_precision
from jhu_robust.engines.sockeye.optimizers import Adam, Muon
from jhu_robust.engines.training_loop import Processes
from jhu_robust.engines.training_state import Arrays

_Value = TypeVar("_Value")

# The others wait while the leader validates, or waits for text.
_LONGEST_WAIT = timedelta(days=1)


class Replicas(Processes):
    """The processes of one training under torchrun. Each has the whole model and a share of each update."""

    def __init__(self, job: TrainingJob, parent: Parent) -> None:
        self._count, self.device = job.devices, choose_device(job.threads, parent, job.devices)
        if self._count > 1:
            self.rank, on_gpu = int(os.environ["RANK"]), self.device.type == "cuda"
            if on_gpu:
                torch.cuda.set_device(self.rank)
            distributed.init_process_group("nccl" if on_gpu else "gloo", timeout=_LONGEST_WAIT)

    def from_leader(self, compute: Callable[[], _Value]) -> _Value:
        box = [compute() if self.leads else None]
        if self._count > 1:
            distributed.broadcast_object_list(box)
        return cast(_Value, box[0])

    def wait_for_all(self) -> None:
        if self._count > 1:
            distributed.barrier()

    def own_share(self, batches: Sequence[Rows]) -> Sequence[Rows]:
        """Gives this process whole batches where they divide evenly, since larger ones are faster."""
        if len(batches) % self._count == 0:
            return batches[self.rank :: self._count]
        return [rows[self.rank :: self._count] for rows in batches if len(rows) > self.rank]

    def add_up(self, parameters: Iterable[Tensor], loss: Tensor) -> None:
        """Sums the gradients and the loss over the processes, in place."""
        # Each share was already divided by the whole update's tokens.
        if self._count == 1:
            return
        parts = [loss]
        for parameter in parameters:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            parts.append(parameter.grad)
        flat = torch.cat([part.detach().flatten() for part in parts])
        distributed.all_reduce(flat)
        for part, summed in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
            part.detach().copy_(summed.view(part.shape))


class TorchLearner(ABC):
    """A subclass builds its network, hands over the weights, and computes the losses."""

    def __init__(
        self, weights: Mapping[str, Tensor], settings: TrainingSettings, replicas: Replicas, parent: Parent
    ) -> None:
        self._settings, self._replicas, self._device = settings, replicas, replicas.device
        self._shrinking = Shrinking(parent.warn, torch.cuda.empty_cache)
        self._trained = [each for each in weights.values() if each.requires_grad]
        is_muon = settings.optimizer == "muon"
        self._optimizer = Muon(weights, settings) if is_muon else Adam(self._trained, settings)
        self._tensors = dict(weights) | {
            f"adam.{kind}.{index}": tensor
            for kind, tensors in self._optimizer.state.items()
            for index, tensor in enumerate(tensors)
        }

    @abstractmethod
    def _training_losses(
        self, data: Pairs, batches: Sequence[Rows], seed: int
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Gives each batch's summed smoothed loss, to differentiate, and its summed true one, to report."""

    @abstractmethod
    def _sentence_losses(self, data: Pairs, rows: Rows) -> list[float]:
        """Gives each target's negative log-probability, without dropout or label smoothing."""

    def _amend_gradients(self) -> None:
        """A subclass may change this process's gradients here, before they are summed and applied."""
        return

    @property
    def parameters(self) -> int:
        return sum(each.numel() for each in self._trained)

    def update(self, data: Pairs, batches: Sequence[Rows], number: int, seed: int, rate: float) -> float:
        share, tokens = self._replicas.own_share(batches), data.target_tokens(batches)

        def gradients(parts: int) -> Tensor:
            """Each loss is divided by the whole update's tokens, so smaller parts give the same update."""
            self._optimizer.forget_gradients()
            total = torch.zeros((), device=self._device)
            smaller = [part for rows in share for part in cut(rows, parts)]
            for smoothed, true in self._training_losses(data, smaller, seed):
                (smoothed / tokens).backward()
                total += true
            return total

        total = self._shrinking.attempt(max(map(len, share), default=1), gradients)
        self._amend_gradients()
        self._replicas.add_up(self._trained, total)
        # This reaches only Muon's products of matrices. The weights and the momenta stay in float32.
        with mixed_precision(self._device, self._settings.cpu_bfloat16):
            self._optimizer.step(rate)
        return total.item()

    def losses(self, data: Pairs) -> NDArray[np.float64]:
        return data.losses(
            self._settings.batch_tokens, partial(self._shrinking.map, partial(self._sentence_losses, data))
        )

    def state(self) -> Arrays:
        return {name: tensor.detach().cpu().numpy() for name, tensor in self._tensors.items()}

    @torch.no_grad()
    def restore(self, state: Arrays) -> None:
        for name, tensor in self._tensors.items():
            tensor.copy_(torch.from_numpy(state[name]))
