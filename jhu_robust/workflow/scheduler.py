"""The one scheduler: runs what a plan's targets need, side by side, and publishes the results."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from jhu_robust.errors import InputError, WorkflowError
from jhu_robust.processes.fork_client import fork_servers
from jhu_robust.workflow.budget import Budget
from jhu_robust.workflow.executors import Executor, Handle, LocalExecutor
from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.job import Failure, Job
from jhu_robust.workflow.publisher import Publisher
from jhu_robust.workflow.reasons import reason_to_run, why_it_trains_again
from jhu_robust.workflow.status import (
    RunState,
    RunStatus,
    StepStatus,
    as_stopped,
    driver_lock,
    read_status,
    write_status,
)
from jhu_robust.workflow.step import Bundle, Input, Step, Summary
from jhu_robust.workflow.store import Store
from jhu_robust.workflow.survey import Memory, Node, Survey

Observer = Callable[[RunStatus], None]

# Most steps end within milliseconds, and a core is idle until the driver has noticed.
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.002, 0.03
_REPORT_SECONDS = 0.5


class Workflow:
    """Runs the steps that some targets need, and keeps their results in the cache of `work`.

    `targets` says where each result belongs: relative to the run folder `work/name`, or absolute.
    """

    def __init__(self, targets: Mapping[Path, Input], work: Path, name: str) -> None:
        self.targets = targets
        self.work = work.absolute()
        self.folder = self.work / name

    def dry_run(self) -> RunStatus:
        """Gives the state of every step, and why it would run. It writes nothing."""
        driver = _Driver(self)
        driver.survey(publish=False)
        return driver.status("planned")

    def summary(self, key: str) -> Summary:
        """Gives the summary of a finished step, given the `key` in its `StepStatus`."""
        manifest = Store(self.work).manifest(key)
        if manifest is None:
            raise WorkflowError(f"The cache in {self.work} was deleted during the run. Start it again.")
        return manifest.summary

    def run(
        self,
        budget: Budget | None = None,
        observer: Observer | None = None,
        executor: Executor | None = None,
        on_start: Callable[[], None] | None = None,
    ) -> RunStatus:
        """Runs every step that is not cached, publishes the targets, and gives the final status.

        A failed step stops only what depends on it. At the end, a WorkflowError names each failure.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            # `status` holds the lock for an instant to see whether a driver is alive.
            lock = driver_lock(self.folder).acquire(timeout=1)
        except Timeout:
            raise WorkflowError(
                f"Another process is running {self.folder}. Wait for it, or stop it."
            ) from None
        with lock, Store(self.work).held(), fork_servers():
            if on_start:
                on_start()
            status = _Driver(self).drive(executor or LocalExecutor(budget or Budget()), observer)
        if status.state == "failed":
            failures = [
                f"{step.name} failed: {step.detail}\n  log: {self.work / (step.log or '')}"
                for step in status.having("failed")
            ]
            raise WorkflowError("\n".join([*failures, "Finished steps are kept; run again to go on."]))
        return status


class _Driver:
    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._store = Store(workflow.work)
        self._memory = Memory(self._store)
        self._publisher = Publisher(workflow.folder)
        self._survey = Survey(self._memory)
        self._published: dict[Path, str] = {}
        self._to_publish: list[Path] = []
        self._running: dict[str, Handle] = {}
        self._pause = _FIRST_POLL_SECONDS
        self._finished: set[str] = set()
        self._failed: dict[str, Failure] = {}
        self._pending: dict[Step, StepStatus] = {}
        self._earlier_keys: dict[str, str | None] = {}
        with suppress(InputError):
            self._earlier_keys = {step.name: step.key for step in read_status(workflow.folder).steps}

    def drive(self, executor: Executor, observer: Observer | None) -> RunStatus:
        def announce(status: RunStatus) -> RunStatus:
            write_status(self._workflow.folder, status)
            if observer:
                observer(status)
            return status

        try:
            self.survey()
            self._store.save_input_digests()
            while (ready := self._ready()) or self._running:
                steps = {key: node.step for key, node in ready.items()}
                for key, allocation in executor.allocate(steps, list(self._running.values())).items():
                    self._running[key] = executor.submit(Job.prepare(ready[key], self._store, allocation))
                announce(self.status("running"))
                if self._collect():
                    self.survey()
        except BaseException:
            stopped = as_stopped(self.status("running"))
            for handle in self._running.values():
                if not handle.cluster_job:
                    handle.close()
            announce(stopped)
            raise
        if not self._failed:
            self._publisher.withdraw_the_rest()
        return announce(self.status("failed" if self._failed else "finished"))

    def survey(self, publish: bool = True) -> None:
        survey = Survey(self._memory)
        for destination, source in survey.targets(Bundle(self._workflow.targets)):
            content = survey.content(source)
            if content is None or self._published.get(destination) == content.digest:
                continue
            if not self._publisher.is_current(destination, content):
                if survey.require(source):
                    continue
                if not publish:
                    self._to_publish.append(destination)
                    continue
                self._publisher.publish(destination, content)
            self._published[destination] = content.digest
        self._survey = survey
        self._pending = {}

    def status(self, state: RunState) -> RunStatus:
        steps: dict[Step, StepStatus] = {}
        for step, node in self._survey.nodes.items():
            steps[step] = self._step_status(node, steps)
        undecided = {
            decision.placeholder: StepStatus(
                decision.placeholder, "undecided", f"after {decision.choice.name}"
            )
            for decision in self._survey.undecided
            if decision.placeholder
        }
        rows = [*steps.values(), *undecided.values(), *self._publishing()]
        return RunStatus(state, rows, list(map(str, self._published)))

    def _publishing(self) -> list[StepStatus]:
        """Shown like a step where it is news: in a dry run, or when it has replaced or removed a file."""
        if self._to_publish:
            first, *others = self._to_publish
            more = f", and {len(others)} more" if others else ""
            return [StepStatus("publish", "waiting", f"the run's folder lacks the current {first}{more}")]
        warnings = list(self._publisher.warnings)
        return [StepStatus("publish", "done", warnings=warnings)] if warnings else []

    def _step_status(self, node: Node, upstream: Mapping[Step, StepStatus]) -> StepStatus:
        name = node.step.name
        if node.manifest and not node.must_run:
            done = StepStatus(
                name, "cached", "", node.key, node.manifest.seconds, None, node.manifest.warnings
            )
            return (
                replace(done, state="done", notes=node.manifest.notes) if node.key in self._finished else done
            )
        if node.step not in self._pending:
            reason, notes = reason_to_run(node, self._earlier(node)), self._training_again(node)
            self._pending[node.step] = StepStatus(
                name, "waiting", reason, self._earlier_keys.get(name), notes=notes
            )
        status = self._pending[node.step]
        log = node.key and str(self._store.log(node.key).relative_to(self._workflow.work))
        if node.key in self._failed:
            return replace(status, state="failed", detail=self._failed[node.key].message, log=log)
        if node.key in self._running:
            handle = self._running[node.key]
            status = replace(
                status,
                state="running",
                progress=handle.job.progress(),
                log=log,
                warnings=handle.job.warnings(),
            )
            return replace(status, detail=handle.note or status.detail, cluster_job=handle.cluster_job)
        for check in self._unchecked_inputs() if node.step.budget_fields else ():
            if check.key in self._failed:
                return replace(status, state="blocked", detail=f"needs {check.step.name}")
        for awaited in node.waits_for:
            if upstream[awaited].state in ("failed", "blocked"):
                return replace(status, state="blocked", detail=f"needs {awaited.name}")
        return status

    def _earlier(self, node: Node) -> Fingerprint | None:
        """Of the last result that this run had for a step of the same name."""
        if not (key := self._earlier_keys.get(node.step.name)):
            return None
        if key not in self._memory.manifests:
            self._memory.manifests[key] = self._store.manifest(key)
        manifest = self._memory.manifests[key]
        return manifest.fingerprint.with_later_settings(node.step) if manifest else None

    def _training_again(self, node: Node) -> list[str]:
        """A training takes hours, so one that has finished before is not repeated without a word."""
        if not (node.step.budget_fields and self._earlier(node)) or node.manifest:
            return []
        if not (causes := why_it_trains_again(node, self._survey, self._earlier)):
            return []
        what = "runs again" if node.key else "runs again if its inputs turn out to have changed"
        kept = self._store.output(self._earlier_keys[node.step.name] or "")
        return [f"{node.step.name} {what} ({causes}). The earlier training stays in {kept}."]

    def _ready(self) -> dict[str, Node]:
        unchecked = self._unchecked_inputs()
        return {
            node.key: node
            for node in self._survey.nodes.values()
            if node.key and node.must_run and not node.waits_for
            if node.key not in self._running and node.key not in self._failed
            if not (unchecked and node.step.budget_fields)
        }

    def _unchecked_inputs(self) -> list[Node]:
        return [node for node in self._survey.nodes.values() if node.step.precedes_training and node.must_run]

    def _collect(self) -> bool:
        """Wait until a job ends or a report is due, and return whether one ended."""
        deadline = time.monotonic() + _REPORT_SECONDS
        while time.monotonic() < deadline:
            ended = [key for key, handle in self._running.items() if handle.has_ended()]
            for key in ended:
                if failure := self._running[key].failure():
                    self._failed[key] = failure
                else:
                    self._finished.add(key)
                self._memory.forget(key)
                self._running.pop(key).close()
            if ended:
                self._pause = _FIRST_POLL_SECONDS
                return True
            time.sleep(self._pause)
            self._pause = min(1.1 * self._pause, _LONGEST_POLL_SECONDS)
        return False
