"""Sends steps to Slurm through submitit, under a limit, and runs the trivial ones beside the driver."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from jhu_robust.workflow.budget import Allocation, Budget
from jhu_robust.workflow.executors import Handle, LocalExecutor
from jhu_robust.workflow.job import Job
from jhu_robust.workflow.slurm.queue import Queue, nodes_of
from jhu_robust.workflow.slurm.site import Resources, Site
from jhu_robust.workflow.step import Step

__all__ = ["Site", "SlurmExecutor"]

_DEFAULT_CORES = 4
_STEPS_BESIDE_THE_DRIVER = 4


class SlurmExecutor:
    """Runs the steps of a workflow as Slurm jobs."""

    def __init__(self, site: Site, budget: Budget, work: Path) -> None:
        self._site, self._budget, self._work = site, budget, work
        self._asked_for = cache(site.resources)
        cores = budget.cores or _STEPS_BESIDE_THE_DRIVER
        self._local = LocalExecutor(budget.model_copy(update={"cores": cores, "gpus": 0}))
        self._nodes = cache(nodes_of)

    @cached_property
    def _queue(self) -> Queue:
        # A misspelt partition must not wait for the day when its first step is due.
        for partition in self._site.partitions:
            self._nodes(partition)
        return Queue(self._work, self._site.poll_seconds)

    def allocate(self, ready: Mapping[str, Step], running: Sequence[Handle]) -> dict[str, Allocation]:
        """Chooses which of the ready steps are submitted now, and with what resources."""
        queue = self._queue
        here = {key: step for key, step in ready.items() if self._is_local(step)}
        granted = self._local.allocate(here, [each for each in running if self._is_local(each.job.step)])
        free = self._site.max_jobs - sum(not self._is_local(each.job.step) for each in running)
        away = [key for key in ready if key not in here]
        live = [key for key in away if queue.live_jobs(key)]
        new = [key for key in away if key not in live][: max(0, free - len(live))]
        return granted | {key: self._allocation(ready[key]) for key in live + new}

    def submit(self, job: Job) -> Handle:
        """Submits a step's job, or reattaches to the one that is running it already."""
        if self._is_local(job.step):
            return self._local.submit(job)
        from jhu_robust.workflow.slurm.handle import SlurmHandle  # a local run need not load submitit

        job = replace(job, mailbox=job.store.scratch(f"slurm-{job.key}"))
        return SlurmHandle(job, self._resources(job.step), self._queue, self._site.max_requeues)

    def _is_local(self, step: Step) -> bool:
        chosen = self._asked_for(step).local
        return step.needs.beside_driver if chosen is None else chosen

    def _resources(self, step: Step) -> Resources:
        asked, needs, budget = self._asked_for(step), step.needs, self._budget
        nodes = self._nodes(asked.partition)
        gpus = budget.devices * nodes.have_gpus if asked.gpus is None else asked.gpus
        gpus = 0 if budget.gpus == 0 or not needs.gpu else gpus if needs.several_devices else min(gpus, 1)
        cores = asked.cores or min(_DEFAULT_CORES * max(1, gpus), nodes.most_cores)
        return asked.model_copy(
            update={"gpus": gpus, "cores": min(cores, needs.cores, budget.threads or cores)}
        )

    def _allocation(self, step: Step) -> Allocation:
        resources = self._resources(step)
        devices = resources.gpus or (self._budget.devices if step.needs.several_devices else 1)
        return Allocation(resources.cores or 1, devices=devices)
