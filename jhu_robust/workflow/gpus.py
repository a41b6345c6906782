"""The GPUs that this process may use."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jhu_robust.notices import LOGGER

REQUIRED_VARIABLE = "JHU_ROBUST_GPU_REQUIRED"
"""Tells a step that its run asked for GPUs in so many words, so that it must not go on without one."""

_LISTED = re.compile(r"^\s*(GPU|MIG) .*\(UUID: ([^)\s]+)\)", re.M)
# A desktop takes a few hundred megabytes of a GPU that is otherwise idle, and may do so as a compute process.
_IDLE_MEGABYTES = 1500
_IDLE_MEGABYTES_OF_A_SLICE = 200
_SLICE_MEMORY = re.compile(r"<mig_device>.*?<fb_memory_usage>.*?<used>(\d*)", re.S)
_SECONDS_TO_ANSWER = 60
_DRIVER_FILE = Path("/dev/nvidiactl")


class Gpus(NamedTuple):
    free: list[str]
    busy: list[str]


def find_gpus() -> Gpus:
    """Those that CUDA_VISIBLE_DEVICES names count as free. A GPU that is split counts by its MIG slices."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None:
        return Gpus([gpu.strip() for gpu in visible.split(",") if gpu.strip() not in ("", "-1")], [])
    slices: dict[str, list[str]] = {}
    for kind, uuid in _LISTED.findall(_nvidia_smi("-L")):
        if kind == "GPU":
            slices[uuid] = []
        elif slices:
            slices[next(reversed(slices))].append(uuid)
    found = Gpus([], [])
    if not slices:
        return found
    # Inside a container, other people's processes are not listed, but their memory is.
    used = dict(row.replace(" ", "").partition(",")[::2] for row in _query("--query-gpu=uuid,memory.used"))
    computing = set(_query("--query-compute-apps=gpu_uuid"))
    for uuid, parts in slices.items():
        megabytes = used.get(uuid, "")
        is_busy = int(megabytes) > _IDLE_MEGABYTES if megabytes.isdecimal() else uuid in computing
        for name, is_taken in _slices_taken(uuid, parts) or dict.fromkeys(parts or [uuid], is_busy).items():
            (found.busy if is_taken else found.free).append(name)
    return found


@cache
def gpus_at_first_use() -> Gpus:
    """Asked only once, since from then on this process's own children make their GPU look busy."""
    free, busy = found = find_gpus()
    if busy and not free:
        LOGGER.warning("Every GPU is busy, so the work runs on the CPU. %s", busy_advice(busy))
    elif not free and (fault := driver_fault()):
        LOGGER.warning("The work runs on the CPU: %s", fault)
    return found


def _slices_taken(gpu: str, slices: list[str]) -> list[tuple[str, bool]]:
    """Processes are listed under the whole GPU, so only a slice's memory tells. Empty if that is hidden."""
    used = _SLICE_MEMORY.findall(_nvidia_smi("-q", "-x", "-i", gpu)) if slices else []
    if len(used) != len(slices) or not all(used):
        return []
    return [(name, int(each) > _IDLE_MEGABYTES_OF_A_SLICE) for name, each in zip(slices, used, strict=True)]


def busy_advice(busy: list[str]) -> str:
    return f"To use a busy GPU all the same, name it: CUDA_VISIBLE_DEVICES={busy[0]}"


def driver_version() -> str | None:
    return next(iter(_query("--query-gpu=driver_version")), None)


def _query(what: str) -> list[str]:
    return [
        row.strip() for row in _nvidia_smi(what, "--format=csv,noheader,nounits").splitlines() if row.strip()
    ]


def _nvidia_smi(*arguments: str) -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    try:
        done = subprocess.run(
            ["nvidia-smi", *arguments], capture_output=True, text=True, timeout=_SECONDS_TO_ANSWER
        )
    except subprocess.TimeoutExpired:
        return ""
    return done.stdout if done.returncode == 0 else ""


def driver_fault() -> str | None:
    """A driver fails, for example, after an update until the machine is restarted."""
    if "CUDA_VISIBLE_DEVICES" in os.environ or _nvidia_smi("-L"):
        return None
    if not shutil.which("nvidia-smi"):
        advice = "nvidia-smi is not on the PATH, so no GPU is found. Name one in CUDA_VISIBLE_DEVICES."
        return advice if _DRIVER_FILE.exists() else None
    return "nvidia-smi lists no GPU. If there is one, its driver is not running; `nvidia-smi` says why."
