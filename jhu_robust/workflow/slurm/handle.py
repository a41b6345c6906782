"""One step on the cluster, through however many jobs it takes."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import submitit
from submitit.core.utils import FailedJobError

from jhu_robust.files import remove
from jhu_robust.workflow.executors import Handle
from jhu_robust.workflow.job import Failure, Job
from jhu_robust.workflow.slurm.queue import INTERRUPTED, Queue
from jhu_robust.workflow.slurm.site import Resources
from jhu_robust.workflow.slurm.supervisor import Supervisor
from jhu_robust.workflow.worker_process import import_path

_WARNING_SECONDS = 90
_REMEDIES = {
    "TIMEOUT": "Raise `minutes` for '{kind}' in the site file.",
    "OUT_OF_MEMORY": "Raise `memory_gb` for '{kind}' in the site file.",
}


class SlurmHandle(Handle):
    """Found again by its name, so a driver that dies just after `sbatch` loses no job."""

    def __init__(self, job: Job, name: str, resources: Resources, queue: Queue, max_requeues: int) -> None:
        self.job, self._name, self._resources, self._queue = job, name, resources, queue
        self._max_requeues, self._resubmissions = max_requeues, 0
        # Only a training gets further with each allocation of the same length.
        self._max_timeouts = max_requeues if job.step.budget_fields else min(1, max_requeues)
        self._supervisor = Supervisor(
            job.file, job.log, import_path() | job.allocation.environment(), bool(resources.gpus)
        )
        self._failure: Failure | None = None
        self._known_since = 0.0
        self.cluster_job = queue.live_job(name)
        if self.cluster_job:
            self.note = f"Slurm job {self.cluster_job}, reattached"
        else:
            self._submit()

    def has_ended(self) -> bool:
        code = self._supervisor.exit_code()
        if not self.cluster_job or code == 0:
            return True
        listing = self._queue.listing(self.cluster_job, self._known_since)
        if not listing.has_ended:
            waiting = f" ({listing.reason})" if listing.state == "PENDING" else ""
            self.note = f"Slurm job {self.cluster_job}, {listing.state.lower()}{waiting}"
            return False
        if self.job.is_done():
            return True
        if self._was_interrupted(listing.state, code):
            self._resubmissions += 1
            self._submit()
            return not self.cluster_job
        self._failure = self._explain(listing.state, code)
        return True

    def failure(self) -> Failure | None:
        return self._failure

    def close(self) -> None:
        remove(self.job.mailbox)

    def _was_interrupted(self, state: str, code: int | None) -> bool:
        """Where neither Slurm nor submitit could requeue it."""
        if self._resubmissions >= (self._max_timeouts if state == "TIMEOUT" else self._max_requeues):
            return False
        if state in ("FAILED", "FORGOTTEN") and code is not None:
            return code == -signal.SIGTERM
        # COMPLETED without a result: its files are slow to show here, or were deleted.
        return state in INTERRUPTED or state == "COMPLETED"

    def _explain(self, state: str, code: int | None) -> Failure:
        output = "".join(
            file.read_text(encoding="utf-8", errors="replace")
            for file in self._folder.glob(f"{self.cluster_job}_*.out")
        )
        with self.job.log.open("a", encoding="utf-8") as log:
            log.write(f"\nOutput of Slurm job {self.cluster_job}:\n{output}")
        if state in ("FAILED", "FORGOTTEN") and code:
            return self.job.failure() or Failure.died(code)
        state = "TIMEOUT" if "timed-out too many times" in output else state
        remedy = _REMEDIES.get(state, "").format(kind=self.job.step.kind)
        return Failure("SlurmJobEnded", f"Slurm job {self.cluster_job} ended as {state}. {remedy}".strip())

    @property
    def _folder(self) -> Path:
        return self.job.log.with_suffix(".slurm")

    def _submit(self) -> None:
        self.job.post()
        self._supervisor.forget_last_attempt()
        resources = self._resources
        executor = submitit.SlurmExecutor(self._folder, max_num_timeout=self._max_timeouts)
        executor.update_parameters(
            job_name=self._name,
            time=resources.minutes,
            cpus_per_task=self.job.allocation.cores,
            srun_args=[f"--cpus-per-task={self.job.allocation.cores}"],
            gres=f"gpu:{resources.gpus}" if resources.gpus else None,
            mem=resources.memory_gb and f"{round(resources.memory_gb * 1024)}M",
            # Slurm may send the warning a minute early, and it must not come before the job can answer.
            signal_delay_s=min(_WARNING_SECONDS, resources.minutes * 10),
            stderr_to_stdout=True,
            wckey=None,
            setup=["set -e", *resources.setup],
            additional_parameters={"requeue": True, **resources.sbatch},
            **resources.model_dump(include={"partition", "account", "qos", "constraint"}),
        )
        try:
            with _outside_any_job():
                self.cluster_job = executor.submit(self._supervisor).job_id
        except FailedJobError as error:
            self.cluster_job = None
            self._failure = Failure("SlurmRefused", f"Slurm refused the job: {str(error).strip()}")
            self.job.log.write_text(f"{self._failure.message}\n", encoding="utf-8")
        self._known_since = time.monotonic()
        self.note = f"Slurm job {self.cluster_job}"


@contextmanager
def _outside_any_job() -> Iterator[None]:
    """A driver can be a job itself, and its children must not inherit its allocation."""
    own = {name: value for name, value in os.environ.items() if name.startswith(("SLURM_CONF", "SBATCH_"))}
    with submitit.helpers.clean_env():
        os.environ.update(own)
        yield
