"""Why torch cannot use a GPU, and what to do about it. It needs no torch, so it can be tested anywhere."""

import re
from collections.abc import Sequence
from typing import NamedTuple

ABOUT_THE_MACHINE = "On this machine, "
"""A run shows a warning that starts so only once, however many of its steps give it."""

# The oldest Linux driver that runs each major release of CUDA.
_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}
_CUDA_12_BUILD = "install torch's cu126 build"


class TorchBuild(NamedTuple):
    version: str
    cuda: str | None
    architectures: Sequence[str] = ()
    """Such as `sm_75`."""


def torch_remedy(build: TorchBuild, driver: str | None, capability: tuple[int, int] | None) -> str:
    """`capability` is that of the GPU, if torch can see it."""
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
