"""Where a job computes."""

import os

import torch

from jhu_robust.engines.child import Parent
from jhu_robust.errors import EngineError


def choose_device(threads: int, parent: Parent, devices: int = 1) -> torch.device:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if torch.cuda.is_available():
        if (count := torch.cuda.device_count()) < devices:
            raise EngineError(f"This training is set to {devices} devices, but it sees {count} GPUs.")
        return torch.device("cuda")
    if os.environ.get("CUDA_VISIBLE_DEVICES") not in (None, "", "-1"):
        cause = f"torch {torch.__version__} cannot use this machine's GPU"
        # Nobody watches a cluster's job, which would hold its GPUs idle for days.
        if "SLURM_JOB_ID" in os.environ:
            raise EngineError(f"{cause}. Install a build of torch for its CUDA version, or ask for no GPU.")
        parent.warn(f"{cause}, so the work ran on the CPU.")
    return torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 has the range of float32, so it needs no loss scale that a resume would have to restore."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
