"""The contract of an engine, and the parent's half of the conversation with its child process.

The child is given a job as a JSON file. It writes one JSON message a line to its standard output:
`progress`, `warning`, `curve` (a training's validation perplexities so far), `epoch` (answered on its
standard input with token files), then `result` or `error`.
"""

import copy
import json
import os
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, ClassVar, Literal, Protocol, Self

from jhu_robust import errors
from jhu_robust.engines.jobs import (
    AdoptJob,
    AverageJob,
    ExportJob,
    InterpolateJob,
    Job,
    ScoreJob,
    TokenFiles,
    TrainJob,
    TrainResult,
    TranslateJob,
)
from jhu_robust.workflow.context import is_cluster_job

Ability = Literal[
    "train",
    "continue",
    "adopt",
    "average",
    "interpolate",
    "export",
    "translate",
    "ensemble",
    "score",
    "int8",
    "transparent attention",
    "several devices",
]

TrainingData = Callable[[int], Sequence[TokenFiles]]
"""From an epoch, counted from 0, to its text. The same epoch must always give the same text."""

CurveWatcher = Callable[[list[float]], None]

_LOG_LINES_SHOWN = 8


class Listener(Protocol):
    def report(self, done: int, total: int | None, unit: str, note: str) -> None: ...

    def warn(self, message: str) -> None: ...


class Engine(ABC):
    name: ClassVar[str]
    abilities: ClassVar[frozenset[Ability]]
    worker: ClassVar[str]
    """The module that the child process runs."""
    _visible_gpus: str | None = None

    def seeing(self, gpus: str) -> Self:
        """The same engine, with a CUDA_VISIBLE_DEVICES of its own."""
        restricted = copy.copy(self)
        restricted._visible_gpus = gpus
        return restricted

    @abstractmethod
    def tools(self) -> dict[str, str]:
        """The versions that shape this engine's results."""

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        """For drivers to call before they schedule anything. Running a job never installs."""
        return

    def obstacle(self) -> str | None:
        """Why it could not be installed on this machine."""
        return None

    def import_path(self) -> list[Path]:
        """Where the child finds what `ensure_installed` put there."""
        return []

    def launcher(self, job: Job) -> list[str]:
        """The command that runs a module."""
        return [sys.executable, "-P", "-m"]

    def train(
        self,
        job: TrainJob,
        data: TrainingData,
        listener: Listener | None = None,
        on_curve: CurveWatcher | None = None,
    ) -> TrainResult:
        self.require("continue" if job.continue_from else "train")
        if job.devices > 1:
            self.require("several devices")
        return TrainResult.model_validate(self._run("train", job, listener, data, on_curve))

    def adopt(self, job: AdoptJob) -> None:
        self._run("adopt", job)

    def average(self, job: AverageJob) -> None:
        self._run("average", job)

    def interpolate(self, job: InterpolateJob) -> None:
        self._run("interpolate", job)

    def export(self, job: ExportJob) -> None:
        self._run("export", job)

    def translate(self, job: TranslateJob, listener: Listener | None = None) -> None:
        if len(job.models) > 1:
            self.require("ensemble")
        if job.int8:
            self.require("int8")
        if not 1 <= job.nbest <= job.decoding.beam:
            raise errors.InputError(
                f"nbest ({job.nbest}) must be between 1 and the beam ({job.decoding.beam})."
            )
        self._run("translate", job, listener)

    def score(self, job: ScoreJob, listener: Listener | None = None) -> None:
        if job.int8:
            self.require("int8")
        self._run("score", job, listener)

    def require(self, ability: Ability) -> None:
        if ability not in self.abilities:
            raise errors.EngineError(f"The {self.name} engine does not offer '{ability}'.")

    def environment(self, threads: int) -> dict[str, str]:
        path = [*map(str, self.import_path()), *filter(None, [os.environ.get("PYTHONPATH")])]
        ours = {
            "PYTHONPATH": os.pathsep.join(path),
            "PYTHONUTF8": "1",
            # Weights may come from anyone, and a full unpickling can run code.
            "TORCH_FORCE_WEIGHTS_ONLY_LOAD": "1",
            "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "0",
            "OMP_NUM_THREADS": str(threads),
            "MKL_NUM_THREADS": str(threads),
            "OPENBLAS_NUM_THREADS": "1",
            # Otherwise glibc hands each large tensor back to the kernel, and faults it in again next step.
            "MALLOC_MMAP_THRESHOLD_": str(2**30),
            "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1),
        }
        if self._visible_gpus is not None:
            ours["CUDA_VISIBLE_DEVICES"] = self._visible_gpus
        # A thread that spins while it waits is many times slower as soon as another process wants its core.
        return {"GOMP_SPINCOUNT": "1000", **os.environ, **ours}

    def _run(
        self,
        action: Ability,
        job: Job,
        listener: Listener | None = None,
        data: TrainingData | None = None,
        on_curve: CurveWatcher | None = None,
    ) -> Any:
        self.require(action)
        kills = _out_of_memory_kills()
        with tempfile.TemporaryDirectory(prefix="jhu-robust-") as folder:
            job_file, log_file = Path(folder, "job.json"), Path(folder, "log")
            job_file.write_text(job.model_dump_json(), encoding="utf-8")
            command = [*self.launcher(job), self.worker, action, str(job_file)]
            environment = self.environment(job.threads)
            with (
                log_file.open("wb") as log,
                subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment
                ) as child,
            ):
                assert child.stdin and child.stdout
                try:
                    last = _converse(child.stdout, child.stdin, listener, data, on_curve)
                except BaseException:
                    child.kill()
                    raise
                if "error" in last:
                    # Its other processes may wait for ever on the one that failed.
                    child.kill()
            if "result" in last:
                return last["result"]
            if "error" in last:
                raise getattr(errors, last["error"])(last["message"])
            tail = log_file.read_text(encoding="utf-8", errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
        # Under Slurm the limit is the site file's, so a trial must not be recorded as too large for good.
        if child.returncode == -9 and _out_of_memory_kills() > kills and not is_cluster_job():
            raise errors.OutOfMemoryError(f"Out of memory: the kernel killed {self.name} during '{action}'.")
        hint = " It was killed, most often for want of memory." if child.returncode == -9 else ""
        lines = [f"{self.name} ended with status {child.returncode} during '{action}'.{hint}", *tail]
        raise errors.EngineError("\n".join(lines))


def _out_of_memory_kills() -> int:
    """On this machine so far, where Linux tells."""
    try:
        counters = dict(map(str.split, Path("/proc/vmstat").read_text().splitlines()))
    except OSError:
        return 0
    return int(counters.get("oom_kill", 0))


def _converse(
    from_child: IO[bytes],
    to_child: IO[bytes],
    listener: Listener | None,
    data: TrainingData | None,
    on_curve: CurveWatcher | None,
) -> dict[str, Any]:
    """Returns the child's final message, or nothing if it died."""
    for line in from_child:
        message: dict[str, Any] = json.loads(line)
        if "result" in message or "error" in message:
            return message
        if "epoch" in message and data:
            files = [[str(path) for path in pair] for pair in data(message["epoch"])]
            to_child.write(json.dumps(files).encode() + b"\n")
            to_child.flush()
        elif "progress" in message and listener:
            listener.report(*message["progress"])
        elif "curve" in message and on_curve:
            on_curve(message["curve"])
        elif "warning" in message and listener:
            listener.warn(message["warning"])
    return {}
