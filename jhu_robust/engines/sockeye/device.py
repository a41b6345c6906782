"""The device on which torch computes, and what to do if it cannot use a GPU."""

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch

from jhu_robust.engines.batching import is_out_of_memory
from jhu_robust.engines.child import Parent
from jhu_robust.errors import EngineError
from jhu_robust.workflow.gpus import driver_version

_BFLOAT16_INSTRUCTIONS = ("avx512_bf16", "amx_bf16", "bf16")
# oneDNN, which multiplies in bfloat16, keeps code and buffers for the last 1,024 shapes. Almost every batch
# of ours has new ones, so that would hold gigabytes for nothing. It reads these limits on first use.
_SHAPE_CACHE_LIMITS = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}
# The oldest Linux driver that runs each major release of CUDA.
_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}
_CUDA_12_BUILD = "install torch's cu126 build"


def choose_device(threads: int, parent: Parent, devices: int = 1) -> torch.device:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if not (torch.cuda.is_available() and _runs_kernels()):
        parent.falls_back_to_cpu(f"torch {torch.__version__}", _remedy)
        for name, limit in _SHAPE_CACHE_LIMITS.items():
            os.environ.setdefault(name, limit)
        return torch.device("cpu")
    if (count := torch.cuda.device_count()) < devices:
        raise EngineError(f"This training is set to {devices} devices, but it sees {count} GPUs.")
    # cuDNN's attention builds a plan for each new shape, and almost every batch of ours has one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


def uses_bfloat16(device: torch.device, cpu_bfloat16: bool = False) -> bool:
    """A device that only emulates it, such as the T4, the V100 or most CPUs, works in float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return cpu_bfloat16 and any(map(torch.cpu.get_capabilities().get, _BFLOAT16_INSTRUCTIONS))


def mixed_precision(device: torch.device, cpu_bfloat16: bool = False) -> torch.autocast:
    """bfloat16 has the range of float32, so nothing overflows, and a training needs no loss scale."""
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bfloat16(device, cpu_bfloat16))


def free_bytes(device: torch.device) -> int:
    """What torch holds for tensors that are gone is free for it too."""
    held_unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int(torch.cuda.mem_get_info()[0] + held_unused)


@cache
def _runs_kernels() -> bool:
    """torch calls a GPU available even if its build has no code for it."""
    # Each process of a training on several devices must touch only its own.
    own = min(int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count() - 1)
    try:
        return bool(torch.ones(2, device=f"cuda:{own}").sum().item() == 2)
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise
        return False


def _remedy() -> str:
    capability = torch.cuda.get_device_capability() if torch.cuda.is_available() else None
    build = TorchBuild(torch.__version__, torch.version.cuda, torch.cuda.get_arch_list())
    return torch_remedy(build, driver_version(), capability)


class TorchBuild(NamedTuple):
    version: str
    cuda: str | None
    architectures: Sequence[str] = ()
    """Such as `sm_75`."""


def torch_remedy(build: TorchBuild, driver: str | None, capability: tuple[int, int] | None) -> str:
    """Says why torch cannot use the GPU. `capability` is that of the GPU, if torch can see it."""
    if not build.cuda:
        return "This is a build of torch without CUDA: install a CUDA build."
    if not driver:
        return "nvidia-smi finds no driver: install NVIDIA's driver, or run where there is a GPU."
    oldest = _OLDEST_DRIVER.get(int(build.cuda.partition(".")[0]), 0)
    if driver.partition(".")[0].isdecimal() and int(driver.partition(".")[0]) < oldest:
        other = f", or {_CUDA_12_BUILD}" if oldest > _OLDEST_DRIVER[12] else ""
        return (
            f"Its CUDA {build.cuda} needs driver {oldest} or newer, not {driver}: update the driver{other}."
        )
    built_for = [int(found[0]) for name in build.architectures if (found := re.search(r"\d+", name))]
    if capability and built_for:
        own, name = 10 * capability[0] + capability[1], "compute capability {}.{}".format(*capability)
        if own < min(built_for):
            return f"This build has no code for a GPU as old as {name}: {_CUDA_12_BUILD}."
        if own // 10 > max(built_for) // 10:
            return f"This build has no code for a GPU as new as {name}: install a newer CUDA build of torch."
    return "Check that CUDA_VISIBLE_DEVICES names a GPU that `nvidia-smi -L` lists, and that it is free."
