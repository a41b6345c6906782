"""Where a job computes."""

import os

import torch

from jhu_robust.engines.child import Parent


def choose_device(threads: int, parent: Parent) -> torch.device:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if torch.cuda.is_available():
        return torch.device("cuda")
    if os.environ.get("CUDA_VISIBLE_DEVICES") not in (None, "", "-1"):
        parent.warn(f"torch {torch.__version__} cannot use this machine's GPU, so the work ran on the CPU.")
    return torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 has the range of float32, so it needs no loss scale that a resume would have to restore."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
