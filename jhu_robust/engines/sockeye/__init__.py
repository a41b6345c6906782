"""Sockeye 3 on PyTorch. The other modules of this package load only in the child process."""

from collections.abc import Callable
from pathlib import Path

from jhu_robust.engines.engine import Engine, devices_of
from jhu_robust.engines.jobs import Job
from jhu_robust.engines.wheels import PinnedWheel
from jhu_robust.errors import EngineError
from jhu_robust.workflow import package_versions

WHEEL = PinnedWheel("sockeye", "3.1.34", "0bc9eeabb8d5ff2af8246299e701d7675a2b6c9101b66704347b72b76921d5e2")


class SockeyeEngine(Engine):
    name = "sockeye"
    abilities = frozenset(
        {
            "train",
            "continue",
            "adopt",
            "average",
            "interpolate",
            "export",
            "translate",
            "ensemble",
            "score",
            "muon",
            "transparent attention",
            "several devices",
        }
    )
    worker = "jhu_robust.engines.sockeye.worker"

    def tools(self) -> dict[str, str]:
        # The build (+cpu, +cu130) is a resource: a run may move between machines without retraining.
        return {"sockeye": WHEEL.version, "torch": package_versions("torch")["torch"].partition("+")[0]}

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        if not WHEEL.is_installed():
            WHEEL.install(announce)

    def import_path(self) -> list[Path]:
        if not WHEEL.is_installed():
            raise EngineError(f"Sockeye is not in {WHEEL.folder}. Run `jhu-robust engine install sockeye`.")
        return [WHEEL.folder]

    def can_fork(self, job: Job) -> bool:
        return devices_of(job) == 1
