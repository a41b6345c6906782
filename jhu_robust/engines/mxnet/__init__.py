"""Sockeye 1.18 on MXNet, the engine of the JHU paper. It runs in a Python environment of its own."""

from jhu_robust.engines.engine import Engine
from jhu_robust.engines.installation import OwnEnvironment, SockeyeWheel
from jhu_robust.engines.jobs import Job

_WHEEL = SockeyeWheel("1.18.106", "1518a93b96486121fb9d80150914e3a44f6aff72fd4e564411d7fb5b0079b9ad", "mxnet")
_VERSION = "1.9.1"
_REQUIREMENTS = (f"mxnet=={_VERSION}", "numpy==1.23.5", "sacrebleu==1.3.6", "portalocker", "pyyaml")


class MXNetEngine(Engine):
    name = "mxnet"
    abilities = frozenset(
        {"train", "continue", "adopt", "average", "interpolate", "translate", "ensemble", "score"}
    )
    worker = "jhu_robust.engines.mxnet.worker"
    wheel = _WHEEL
    own_environment = OwnEnvironment(
        title="MXNet",
        module="mxnet",
        version=_VERSION,
        # MXNet needs a NumPy below 1.24, which has no build for a later Python. This package needs 3.11.
        pythons=["3.11"],
        size="300 MB",
        requirements=lambda: _REQUIREMENTS,
        loading_hint=" It needs libquadmath and libgomp.",
        only_on="Linux on x86_64",
    )

    def tools(self) -> dict[str, str]:
        return {"sockeye-mxnet": _WHEEL.version, "mxnet": _VERSION}

    def can_fork(self, job: Job) -> bool:
        """With more threads, OpenBLAS would have started some by the time of the fork."""
        return job.threads == 1

    def environment(self, threads: int) -> dict[str, str]:
        """MXNet fixes its threads as it loads."""
        variables = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
        return super().environment(threads) | dict.fromkeys(variables, str(threads))
