"""Where a job computes."""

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
    parent.falls_back_to_cpu(f"torch {torch.__version__}")
    return torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 has the range of float32, so it needs no loss scale that a resume would have to restore."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
