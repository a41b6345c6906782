"""Sockeye 3 on PyTorch. The other modules of this package load only in the child process."""

from jhu_robust.engines.engine import Engine, releases
from jhu_robust.engines.installation import SockeyeWheel

_WHEEL = SockeyeWheel("3.1.34", "0bc9eeabb8d5ff2af8246299e701d7675a2b6c9101b66704347b72b76921d5e2", "sockeye")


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
            "sample",
            "ensemble",
            "score",
            "muon",
            "transparent attention",
            "several devices",
        }
    )
    worker = "jhu_robust.engines.sockeye.worker"
    wheel = _WHEEL

    def tools(self) -> dict[str, str]:
        return {"sockeye": _WHEEL.version} | releases("torch")
