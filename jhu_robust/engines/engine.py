"""The contract of an engine. Its jobs run in a child process, which `session.py` talks to."""

import copy
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic_core import to_jsonable_python

from jhu_robust import errors
from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.installation import OwnEnvironment, SockeyeWheel
from jhu_robust.engines.jobs import (
    AdoptJob,
    AverageJob,
    ExportJob,
    InterpolateJob,
    Job,
    Part,
    ScoreJob,
    TextFile,
    TrainingJob,
    TrainResult,
    TranslateJob,
)
from jhu_robust.engines.session import Listener, Message, Responder, Session, run_once
from jhu_robust.processes import Program
from jhu_robust.workflow import package_versions
from jhu_robust.workflow.gpus import gpus_at_first_use

Ability = Literal[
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
    "int8",
    "muon",
    "transparent attention",
    "several devices",
]

TrainingData = Callable[[Part], Sequence[TextFile]]
"""Gives the text of a part of an epoch. The same part must always give the same text."""


class Engine(ABC):
    """A toolkit that trains or decodes. Each of its jobs runs in a child process."""

    name: ClassVar[str]
    abilities: ClassVar[frozenset[Ability]]
    worker: ClassVar[str]
    """The module that the child process runs."""
    wheel: ClassVar[SockeyeWheel | None] = None
    own_environment: ClassVar[OwnEnvironment | None] = None
    _visible_gpus: str | None = None

    def with_gpus(self, gpus: str) -> Self:
        """Gives a copy of the engine whose child processes have `gpus` as their CUDA_VISIBLE_DEVICES."""
        restricted = copy.copy(self)
        restricted._visible_gpus = gpus
        return restricted

    @abstractmethod
    def tools(self) -> dict[str, str]:
        """The versions that shape this engine's results."""

    def is_installed(self) -> bool:
        return all(part.is_installed() for part in (self.wheel, self.own_environment) if part)

    def ensure_installed(self, announce: Callable[[str], None]) -> None:
        """Installs the engine if this machine lacks it. Call it first, because a job never installs."""
        if not self.is_installed():
            self.install(announce)

    def install(
        self, announce: Callable[[str], None], wheel: Path | None = None, python: Path | None = None
    ) -> None:
        """`wheel` is a file of Sockeye, and `python` is the Python to build the engine's environment on."""
        if self.own_environment and (reason := self.own_environment.obstacle(python)):
            raise errors.EngineError(reason)
        if self.wheel:
            self.wheel.install(announce, wheel)
        if self.own_environment:
            self.own_environment.install(announce, python)

    def obstacle(self) -> str | None:
        """Gives the reason why the engine cannot be installed on this machine, or None if it can."""
        return self.own_environment.obstacle() if self.own_environment else None

    def import_path(self) -> list[Path]:
        """Gives the folders from which the child process imports what `ensure_installed` has installed."""
        for part in (self.own_environment, self.wheel):
            if part and not part.is_installed():
                raise errors.EngineError(
                    f"{part.title} is not in {part.folder}. Run `jhu-robust engine install {self.name}`."
                )
        return [self.wheel.folder] if self.wheel else []

    def launcher(self, job: Job) -> list[str]:
        """Gives the start of the command line that runs a Python module for this job."""
        if self.own_environment:
            return [str(self.own_environment.python), "-P", str(Path(__file__).with_name("launch.py"))]
        python = [sys.executable, "-P", "-m"]
        if (devices := _devices_of(job)) == 1:
            return python
        torchrun = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
        return [*python, *torchrun, f"--nproc-per-node={devices}", "--no-python", *python]

    def can_fork(self, job: Job) -> bool:
        """Whether the child for this job may be a fork of a process that has done the engine's imports."""
        return _devices_of(job) == 1

    def open_session(self, threads: int = 1) -> Session:
        """Opens a session. Pass it to `translate` and `score`, so that each model is loaded only once."""
        return Session(self.name, lambda: self._program(Job(threads=threads)))

    def train(
        self,
        job: TrainingJob,
        data: TrainingData,
        listener: Listener | None = None,
        on_checkpoints: Callable[[list[Checkpoint]], None] | None = None,
    ) -> TrainResult:
        """Trains a model, or resumes the training that `job.state` holds. `data` gives the text of each
        epoch, whole or in the job's `parts`.

        After each checkpoint, `on_checkpoints` is given all checkpoints so far.
        """

        def respond(message: Message) -> object:
            """The child asks for the files of each part, and sends its checkpoints so far."""
            if "part" in message:
                return to_jsonable_python(list(data(Part(*message["part"]))))
            if on_checkpoints and "checkpoints" in message:
                on_checkpoints(list(map(Checkpoint.model_validate, message["checkpoints"])))
            return None

        self.require("continue" if job.continue_from else "train")
        if job.training.optimizer == "muon":
            self.require("muon")
        if job.devices > 1:
            self.require("several devices")
        return TrainResult.model_validate(self._run("train", job, listener, respond=respond))

    def adopt(self, job: AdoptJob) -> None:
        """Writes a model folder around weights that stock Sockeye has trained."""
        self._run("adopt", job)

    def average(self, job: AverageJob) -> None:
        """Writes a model with the mean of several checkpoints."""
        self._run("average", job)

    def interpolate(self, job: InterpolateJob) -> None:
        """Writes a model whose weights lie between those of two others."""
        self._run("interpolate", job)

    def export(self, job: ExportJob) -> None:
        """Rewrites a model for CTranslate2."""
        self._run("export", job)

    def translate(
        self, job: TranslateJob, listener: Listener | None = None, session: Session | None = None
    ) -> None:
        """Translates a file of tokens. With a `session`, the model stays loaded for the next job."""
        if len(job.models) > 1:
            self.require("ensemble")
        if job.int8:
            self.require("int8")
        if job.sampling:
            self.require("sample")
        if not 1 <= job.nbest <= job.decoding.beam:
            raise errors.InputError(
                f"nbest ({job.nbest}) must be between 1 and the beam ({job.decoding.beam})."
            )
        self._run("translate", job, listener, session)

    def score(self, job: ScoreJob, listener: Listener | None = None, session: Session | None = None) -> None:
        """Computes the loss of each pair. With a `session`, the model stays loaded for the next job."""
        if job.int8:
            self.require("int8")
        self._run("score", job, listener, session)

    def require(self, ability: Ability) -> None:
        """Raises EngineError if this engine lacks the ability."""
        if ability not in self.abilities:
            raise errors.EngineError(f"The {self.name} engine does not offer '{ability}'.")

    def environment(self, threads: int) -> dict[str, str]:
        """Gives the environment variables of a child process that may use so many threads."""
        # In an environment of the engine's own, the driver's packages, NumPy above all, must stay unseen.
        inherited = None if self.own_environment else os.environ.get("PYTHONPATH")
        path = [*map(str, self.import_path()), *filter(None, [inherited])]
        ours = {
            "PYTHONPATH": os.pathsep.join(path),
            "PYTHONUTF8": "1",
            "PYTHONUNBUFFERED": "1",
            # Weights may come from anyone, and a full unpickling can run code.
            "TORCH_FORCE_WEIGHTS_ONLY_LOAD": "1",
            "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "0",
            # Each job sets its own threads, so that one fork server can serve jobs of every size.
            "OMP_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            # Otherwise glibc hands each large tensor back to the kernel, and faults it in again next step.
            "MALLOC_MMAP_THRESHOLD_": str(2**30),
            "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1),
        }
        if self._visible_gpus is not None:
            ours["CUDA_VISIBLE_DEVICES"] = self._visible_gpus
        # A thread that spins while it waits is many times slower as soon as another process wants its core.
        defaults = {"GOMP_SPINCOUNT": "1000"}
        if sys.platform == "linux":
            # The processes of a training share a machine, whose host name need not resolve.
            defaults["GLOO_SOCKET_IFNAME"] = "lo"
        return {**defaults, **os.environ, **ours}

    def _program(self, job: Job) -> Program:
        environment = self.environment(job.threads)
        if "CUDA_VISIBLE_DEVICES" not in environment:
            environment |= _free_gpus(_devices_of(job))
        # CUDA does not survive a fork, and beside a GPU's work the imports take no time.
        can_fork = self.can_fork(job) and not environment.get("CUDA_VISIBLE_DEVICES")
        return Program([*self.launcher(job), self.worker], environment, can_fork)

    def _run(
        self,
        action: Ability,
        job: Job,
        listener: Listener | None = None,
        session: Session | None = None,
        respond: Responder | None = None,
    ) -> Any:
        self.require(action)
        if session:
            return session.request(action, job, listener)
        return run_once(self.name, self._program(job), action, job, listener, respond)


def releases(*packages: str) -> dict[str, str]:
    """Gives each version without its build (+cpu, +cu130), so that a run can move between machines."""
    return {name: version.partition("+")[0] for name, version in package_versions(*packages).items()}


def _devices_of(job: Job) -> int:
    return job.devices if isinstance(job, TrainingJob) else 1


def _free_gpus(count: int) -> dict[str, str]:
    """Outside a run nothing has chosen a GPU, and the libraries would take the first, busy or not."""
    free, busy = gpus_at_first_use()
    return {"CUDA_VISIBLE_DEVICES": ",".join(free[:count])} if free or busy else {}
