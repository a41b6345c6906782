"""Installs MXNet's virtual environment, and Sockeye 1.18 beside it."""

import platform
from collections.abc import Callable
from pathlib import Path

from jhu_robust.engines.environments import OwnEnvironment
from jhu_robust.engines.wheels import PinnedWheel
from jhu_robust.errors import EngineError

WHEEL = PinnedWheel("sockeye", "1.18.106", "1518a93b96486121fb9d80150914e3a44f6aff72fd4e564411d7fb5b0079b9ad")
MXNET_VERSION = "1.9.1"

# MXNet needs a NumPy below 1.24, which has no build for a later Python. This package needs 3.11.
ENVIRONMENT = OwnEnvironment(
    "MXNet", "mxnet", MXNET_VERSION, ["3.11"], "300 MB", " It needs libquadmath and libgomp."
)

_SOCKEYES_NEEDS = (f"mxnet=={MXNET_VERSION}", "numpy==1.23.5", "sacrebleu==1.3.6", "portalocker", "pyyaml")


def is_installed() -> bool:
    return ENVIRONMENT.is_installed() and WHEEL.is_installed()


def obstacle(given: Path | None = None) -> str | None:
    if (here := (platform.system(), platform.machine())) != ("Linux", "x86_64"):
        return f"MXNet runs only on Linux on x86_64, and this is {' on '.join(here)}."
    return ENVIRONMENT.obstacle(given)


def install(announce: Callable[[str], None], wheel: Path | None = None, base: Path | None = None) -> None:
    """`wheel` is Sockeye's, and `base` is the Python to build on."""
    if reason := obstacle(base):
        raise EngineError(reason)
    WHEEL.install(announce, wheel, engine="mxnet")
    ENVIRONMENT.install(_SOCKEYES_NEEDS, announce, base)
