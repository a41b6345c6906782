"""Cores and GPUs: what a run may use, and each step's share."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from pydantic import Field

from jhu_robust.errors import WorkflowError
from jhu_robust.limits import MOST_THREADS
from jhu_robust.notices import LOGGER
from jhu_robust.settings import Count, Settings
from jhu_robust.workflow.gpus import REQUIRED_VARIABLE, busy_advice, driver_fault, find_gpus

_Key = TypeVar("_Key")


class Budget(Settings):
    """The cores and GPUs that a run may use. Changing them reruns nothing."""

    cores: Count | None = None
    """The cores of the whole run. The default is all. Unit: cores."""
    gpus: int | None = Field(None, ge=0, le=MOST_THREADS)
    """The GPUs of the whole run. The default is all that are free, and 0 keeps it on the CPU. Unit: GPUs."""
    threads: int | None = Field(None, gt=0, le=MOST_THREADS)
    """The most that one step gets. Set it for figures that repeat exactly. Unit: cores."""
    devices: int = Field(1, gt=0, le=MOST_THREADS)
    """Over how many GPUs each training is spread. Without GPUs, these are processes. Unit: GPUs."""
    steps_per_gpu: int = Field(1, gt=0, le=MOST_THREADS)
    """How many steps may share a GPU. It is meant for small models. Unit: steps."""


class Needs(NamedTuple):
    """The cores and GPUs that a step can make use of."""

    cores: int = 1
    """The largest number of cores that the step can make use of."""
    gpu: bool = False
    """Whether it takes a GPU where the run has one."""
    several_devices: bool = False
    beside_driver: bool = False
    """Whether the step runs locally even under Slurm, because it needs the network or is very brief."""


BESIDE_DRIVER = Needs(beside_driver=True)
ENGINE_NEEDS = Needs(cores=16, gpu=True)
"""Those of a step that trains or runs a model."""


@dataclass(frozen=True)
class Allocation:
    cores: int
    gpu: str | None = None
    """Several are separated by commas."""
    devices: int = 1
    requires_gpu: bool = False

    def environment(self) -> dict[str, str]:
        # Threads beyond the allocation spin against their neighbours' and slow both severalfold.
        threads = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
        required = {REQUIRED_VARIABLE: "1"} if self.requires_gpu else {}
        return dict.fromkeys(threads, str(self.cores)) | {"CUDA_VISIBLE_DEVICES": self.gpu or ""} | required


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _chosen_gpus(wanted: int | None) -> list[str]:
    free, busy = ([], []) if wanted == 0 else find_gpus()
    if busy and len(free) < (wanted or 1):
        raise WorkflowError(
            f"{len(busy)} of this machine's {len(free + busy)} GPUs are busy, which leaves too few. "
            f"Wait, or set resources.gpus=0 to work on the CPU. {busy_advice(busy)}"
        )
    if wanted and wanted > len(free):
        raise WorkflowError(
            f"{wanted} GPUs were asked for, but {len(free)} are visible. {driver_fault() or ''}".strip()
        )
    if busy and not wanted:
        LOGGER.warning("%d busy GPUs are left alone. %s", len(busy), busy_advice(busy))
    if wanted is None and not free and (fault := driver_fault()):
        LOGGER.warning("This run works on the CPU: %s", fault)
    return free[:wanted]


class Allocator:
    def __init__(self, budget: Budget) -> None:
        self._cores = budget.cores or available_cores()
        self._threads = budget.threads or self._cores
        self._gpus, self._requires_gpus = _chosen_gpus(budget.gpus), bool(budget.gpus)
        self._devices, self._steps_per_gpu = budget.devices, budget.steps_per_gpu
        if 0 < len(self._gpus) < budget.devices:
            raise WorkflowError(f"`devices` is {budget.devices}, but the run has {len(self._gpus)} GPUs.")

    def allocate(
        self, ready: Mapping[_Key, Needs], running: list[tuple[Needs, Allocation]]
    ) -> dict[_Key, Allocation]:
        """Choose which of the ready steps start now, and with what."""
        free_cores = self._cores - sum(held.cores for _, held in running)
        users = Counter(gpu for _, held in running for gpu in (held.gpu or "").split(","))
        places = len(self._gpus) * self._steps_per_gpu
        active = [*ready.values(), *(needs for needs, _ in running)]
        wide = sum(needs.cores > 1 for needs in active)
        share = min(self._threads, max(1, self._cores // max(1, wide)))
        granted = {}
        for key, needs in sorted(ready.items(), key=lambda item: item[1].cores > 1):
            devices = self._devices if needs.several_devices else 1
            gpus = devices if needs.gpu and self._gpus else 0
            cores = min(needs.cores, share, max(1, self._cores * gpus // places) if gpus else share)
            # One-core steps are brief, so a wide step waits for its full share while any is active.
            if wide == len(active):
                cores = min(cores, free_cores)
            free = [gpu for gpu in self._gpus if users[gpu] < self._steps_per_gpu]
            chosen = sorted(free, key=users.__getitem__)[:gpus]
            if 0 < cores <= free_cores and len(chosen) == gpus:
                granted[key] = Allocation(cores, ",".join(chosen) or None, devices, self._requires_gpus)
                free_cores -= cores
                users.update(chosen)
        return granted
