"""Sockeye 1.18 on MXNet, the engine of the JHU paper. It runs in a Python environment of its own."""

import os
from collections.abc import Callable
from pathlib import Path

from jhu_robust.engines.engine import Engine
from jhu_robust.engines.jobs import Job
from jhu_robust.engines.mxnet import installation
from jhu_robust.errors import EngineError


class MXNetEngine(Engine):
    name = "mxnet"
    abilities = frozenset(
        {"train", "continue", "adopt", "average", "interpolate", "translate", "ensemble", "score"}
    )
    worker = "jhu_robust.engines.mxnet.worker"

    def tools(self) -> dict[str, str]:
        return {"sockeye-mxnet": installation.WHEEL.version, "mxnet": installation.MXNET_VERSION}

    def obstacle(self) -> str | None:
        return installation.obstacle()

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        if not installation.is_installed():
            installation.install(announce)

    def import_path(self) -> list[Path]:
        if not installation.is_installed():
            raise EngineError(
                f"MXNet is not in {installation.ENVIRONMENT.folder}. Run `jhu-robust engine install mxnet`."
            )
        return [installation.WHEEL.folder]

    def launcher(self, job: Job) -> list[str]:
        return installation.ENVIRONMENT.launcher

    def can_fork(self, job: Job) -> bool:
        """With more threads, OpenBLAS would have started some by the time of the fork."""
        return job.threads == 1

    def environment(self, threads: int) -> dict[str, str]:
        return super().environment(threads) | {
            # The driver's own packages, its NumPy above all, must stay out of sight.
            "PYTHONPATH": os.pathsep.join(map(str, self.import_path())),
            "OPENBLAS_NUM_THREADS": str(threads),
        }
