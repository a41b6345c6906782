"""What Slurm knows of its nodes and of this user's jobs. It needs no accounting database."""

import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jhu_robust.errors import WorkflowError
from jhu_robust.workflow import fingerprint

INTERRUPTED = frozenset({"PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "TIMEOUT", "FORGOTTEN"})
"""FORGOTTEN is ours: Slurm lists a job for only some minutes after its end."""
_ENDED = INTERRUPTED | {"COMPLETED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE"}
_SECONDS_FOR_AN_ANSWER = 120


class Listing(NamedTuple):
    id: str
    state: str
    reason: str = ""
    name: str = ""
    comment: str = ""

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED


class Nodes(NamedTuple):
    most_cores: int
    have_gpus: bool


def nodes_of(partition: str | None) -> Nodes:
    """Describes the nodes of a partition, or of the default one if none is named."""
    rows = [line.split("|") for line in _ask("sinfo", "--noheader", "--exact", "--format=%P|%c|%G")]
    wanted = partition.split(",") if partition else [name.rstrip("*") for name, *_ in rows if "*" in name]
    found = [(cores, extras) for name, cores, extras in rows if name.rstrip("*") in wanted or not wanted]
    if not found:
        names = ", ".join(sorted({name.rstrip("*") for name, *_ in rows}))
        raise WorkflowError(f"Slurm has no partition '{partition}'. It has: {names}.")
    most_cores = max(int(re.sub(r"\D", "", cores) or 1) for cores, _ in found)
    return Nodes(most_cores, any("gpu" in extras for _, extras in found))


class Queue:
    """The jobs of one work folder. One `squeue` serves them all, and no more often than the site allows."""

    def __init__(self, work: Path, poll_seconds: float = 10) -> None:
        self.poll_seconds = poll_seconds
        self._mark = f"@{fingerprint.digest(str(work.resolve()))[:8]}"
        self._jobs: dict[str, Listing] = {}
        self._asked_at = self._listed_at = 0.0
        self._refresh()

    def name_of(self, key: str) -> str:
        """Gives the name under which Slurm lists the job with this cache key."""
        return key + self._mark

    def live_jobs(self, key: str = "", state_key: str = "") -> list[str]:
        """Gives the ids of the jobs that have not ended: all, or those of one step or of one training."""
        self._refresh_if_due()
        return [
            job.id
            for job in self._jobs.values()
            if not job.has_ended and job.name.endswith(self.name_of(key))
            if not state_key or job.comment == self.name_of(state_key)
        ]

    def listing(self, job_id: str, known_since: float) -> Listing:
        self._refresh_if_due()
        if self._listed_at < known_since:
            return Listing(job_id, "SUBMITTED")
        return self._jobs.get(job_id, Listing(job_id, "FORGOTTEN"))

    def _refresh_if_due(self) -> None:
        if time.monotonic() - self._asked_at >= self.poll_seconds:
            # Jobs go on while the controller is down.
            with suppress(WorkflowError):
                self._refresh()

    def _refresh(self) -> None:
        self._asked_at = time.monotonic()
        lines = _ask("squeue", "--me", "--all", "--states=all", "--noheader", "--format=%i|%T|%r|%j|%k")
        # The comment of another job of this user's may run over several lines.
        listings = (Listing(*line.split("|", 4)) for line in lines if line.count("|") >= 4)
        self._jobs, self._listed_at = {job.id: job for job in listings}, self._asked_at


def _ask(program: str, *options: str) -> list[str]:
    if not shutil.which(program):
        raise WorkflowError(f"This machine has no `{program}`. Use a login node of the cluster.")
    # These would hide jobs from us, or show another cluster's.
    filters = ("SQUEUE_", "SINFO_", "SLURM_CLUSTERS")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(filters)}
    try:
        answer = subprocess.run(
            [program, *options],
            env=environment,
            capture_output=True,
            text=True,
            timeout=_SECONDS_FOR_AN_ANSWER,
        )
    except subprocess.TimeoutExpired:
        raise WorkflowError(f"Slurm does not answer `{program}`.") from None
    if answer.returncode:
        raise WorkflowError(f"Slurm does not answer `{program}`: {answer.stderr.strip()}")
    return answer.stdout.splitlines()
