"""One step on the cluster, through however many jobs it takes."""

import hashlib
import os
import re
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import submitit
from submitit.core.utils import FailedJobError

from jhu_robust.errors import WorkflowError
from jhu_robust.files import data_home
from jhu_robust.workflow.context import CLUSTER_JOB, Report
from jhu_robust.workflow.executors import Handle, Worker, worker_environment
from jhu_robust.workflow.job import Job
from jhu_robust.workflow.slurm.queue import INTERRUPTED, Queue
from jhu_robust.workflow.slurm.site import Resources

_WARNING_SECONDS = 90
_BLIND_RETRIES = 2
_OUT_OF_TIMEOUTS = "timed-out too many times"
_PASSING_REFUSAL = re.compile("Socket timed out|Unable to contact|temporarily|MaxSubmit|GrpSubmit")
_POLLS_BEFORE_TRYING_AGAIN = 6
_PATTERN_SIGN = re.compile(r"[%\\]")
_REMEDIES = {
    "TIMEOUT": "Raise `minutes` for '{kind}' in the site file.",
    "OUT_OF_MEMORY": "Raise `memory_gb` for '{kind}' in the site file.",
}


@dataclass(frozen=True)
class Supervisor:
    """What a Slurm job runs. It only waits for a worker, so it can answer a signal at any time."""

    mailbox: Path
    log: Path
    environment: dict[str, str]

    def __call__(self) -> None:
        Report().write(self.mailbox)
        with closing(Worker(self.mailbox, self.log, self.environment)) as worker:
            code = worker.process.wait()
        replace(Report.read(self.mailbox), exit_code=code).write(self.mailbox)
        if code:
            raise WorkflowError(f"The step failed: see {self.log}")

    def checkpoint(self) -> submitit.helpers.DelayedSubmission:
        """Has submitit requeue the job. A training then resumes from its own folder."""
        return submitit.helpers.DelayedSubmission(self)


class SlurmHandle(Handle):
    """A job is found again by its name, so a driver that dies just after `sbatch` loses none."""

    def __init__(self, job: Job, resources: Resources, queue: Queue, max_requeues: int) -> None:
        self.job, self._resources, self._queue = job, resources, queue
        self._folder = job.log.with_suffix(".slurm")
        self._max_requeues, self._resubmissions = max_requeues, 0
        # Only a training gets further with each allocation of the same length.
        self._max_timeouts = max_requeues if job.step.budget_fields else min(1, max_requeues)
        environment = worker_environment(job.allocation) | {CLUSTER_JOB: "1"}
        if resources.gpus:
            del environment["CUDA_VISIBLE_DEVICES"]  # Slurm sets it
        self._supervisor = Supervisor(job.mailbox, job.log, environment)
        self._known_since = self._next_look = 0.0
        self._was_listed = False
        self._attach_or_submit()

    def has_ended(self) -> bool:
        if self.failure:
            return True
        if time.monotonic() < self._next_look:
            return False
        # Each look costs a shared file system a request.
        self._next_look = time.monotonic() + min(1, self._queue.poll_seconds)
        if not self.cluster_job:
            self._attach_or_submit()
            return False
        code = Report.read(self.job.mailbox).exit_code
        if code == 0:
            return True
        listing = self._queue.listing(self.cluster_job, self._known_since)
        self._was_listed |= bool(listing.name)
        if not listing.has_ended:
            waiting = f" ({listing.reason})" if listing.state == "PENDING" else ""
            self.note = f"Slurm job {self.cluster_job}, {listing.state.lower()}{waiting}"
            return False
        if self.job.is_done():
            return True
        if self._was_interrupted(listing.state, code):
            self._resubmissions += 1
            self._submit()
        else:
            self.failure = self._explain(listing.state, code)
        return False

    def _was_interrupted(self, state: str, code: int | None) -> bool:
        """Whether the job should be submitted again, because neither Slurm nor submitit could requeue it."""
        limit = self._max_timeouts if state == "TIMEOUT" else self._max_requeues
        # A job that was never listed may be running all the same.
        if self._resubmissions >= limit or not self._was_listed:
            return False
        if state in ("FAILED", "FORGOTTEN") and code is not None:
            return code == -signal.SIGTERM
        if state == "FAILED":
            # A requeue that Slurm did not answer looks like a broken `setup`, which fails again at once.
            return self._resubmissions < _BLIND_RETRIES and _OUT_OF_TIMEOUTS not in self._output()
        # COMPLETED without a result: its files are slow to show here, or were deleted.
        return state in INTERRUPTED or state == "COMPLETED"

    def _output(self) -> str:
        files = self._folder.glob(f"{self.cluster_job}_*.out")
        return "".join(file.read_text(encoding="utf-8", errors="replace") for file in files)

    def _explain(self, state: str, code: int | None) -> str:
        output = self._output()
        with self.job.log.open("a", encoding="utf-8") as log:
            log.write(f"\nOutput of Slurm job {self.cluster_job}:\n{output}")
        if state in ("FAILED", "FORGOTTEN") and code:
            return Report.read(self.job.mailbox).cause(code)
        state = "TIMEOUT" if _OUT_OF_TIMEOUTS in output else state
        remedy = _REMEDIES.get(state, "").format(kind=self.job.step.kind)
        return f"Slurm job {self.cluster_job} ended as {state}. {remedy}".strip()

    def _attach_or_submit(self) -> None:
        self.cluster_job = next(iter(self._queue.live_jobs(self.job.key)), None)
        if self.cluster_job:
            self.note, self._was_listed = f"Slurm job {self.cluster_job}, reattached", True
        else:
            self._submit()

    def _submit(self) -> None:
        self.job.post()
        Report().write(self.job.mailbox)
        resources = self._resources
        executor = submitit.SlurmExecutor(_without_patterns(self._folder), max_num_timeout=self._max_timeouts)
        executor.update_parameters(
            job_name=self._queue.name_of(self.job.key),
            time=resources.minutes,
            cpus_per_task=self.job.allocation.cores,
            srun_args=[f"--cpus-per-task={self.job.allocation.cores}"],
            gres=":".join(filter(None, ["gpu", resources.gpu_type, str(resources.gpus)]))
            if resources.gpus
            else None,
            mem=resources.memory_gb and f"{round(resources.memory_gb * 1024)}M",
            # Slurm may send the warning a minute early, and it must not come before the job can answer.
            signal_delay_s=min(_WARNING_SECONDS, resources.minutes * 10),
            stderr_to_stdout=True,
            wckey=None,
            setup=["set -e", *resources.setup],
            additional_parameters={"requeue": True, **self._turn_taking(), **resources.sbatch},
            **resources.model_dump(include={"partition", "account", "qos", "constraint"}),
        )
        try:
            with _outside_any_job():
                self.cluster_job = executor.submit(self._supervisor).job_id
        except FailedJobError as error:
            self._refused(f"Slurm refused the job: {str(error).strip()}")
        else:
            self._known_since, self._was_listed = time.monotonic(), False
            self.note = f"Slurm job {self.cluster_job}"

    def _turn_taking(self) -> dict[str, str]:
        """Trainings that differ only in their limit share a folder. The later must not idle on a GPU."""
        earlier = [
            job for job in self._queue.live_jobs(state_key=self.job.state_key) if job != self.cluster_job
        ]
        waiting = {"dependency": ":".join(["afterany", *earlier])} if earlier else {}
        return {"comment": self._queue.name_of(self.job.state_key), **waiting}

    def _refused(self, message: str) -> None:
        self.cluster_job, self.note = None, message
        with self.job.log.open("a", encoding="utf-8") as log:
            log.write(f"{message}\n")
        if _PASSING_REFUSAL.search(message):
            self._next_look = time.monotonic() + _POLLS_BEFORE_TRYING_AGAIN * self._queue.poll_seconds
        else:
            self.failure = message


def _without_patterns(folder: Path) -> Path:
    """Slurm and submitit both expand `%j` in a path, and submitit knows no escape, so they get a link."""
    if not _PATTERN_SIGN.search(str(folder)):
        return folder
    link = data_home() / "slurm" / hashlib.sha256(os.fsencode(folder.parent)).hexdigest()[:16]
    if _PATTERN_SIGN.search(str(link)):
        raise WorkflowError(f"Slurm would misread the % or \\ in {folder}. Choose another work folder.")
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(folder.parent)
    return link / folder.name


@contextmanager
def _outside_any_job() -> Iterator[None]:
    """A driver that is a job must not pass its allocation on. SBATCH_* would outrank the site file."""
    own = {name: value for name, value in os.environ.items() if name.startswith("SLURM_CONF")}
    with submitit.helpers.clean_env():
        os.environ.update(own)
        yield
