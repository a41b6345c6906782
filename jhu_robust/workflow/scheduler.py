"""The one scheduler: runs what a plan's targets need, side by side, and publishes the results."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from jhu_robust.errors import InputError, WorkflowError
from jhu_robust.processes import fork_servers
from jhu_robust.workflow.budget import Budget
from jhu_robust.workflow.context import Report
from jhu_robust.workflow.executors import Executor, Handle, LocalExecutor
from jhu_robust.workflow.job import Job
from jhu_robust.workflow.publisher import Publisher
from jhu_robust.workflow.reasons import Reasons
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
from jhu_robust.workflow.survey import Content, Memory, Node, Survey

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
        return driver.status("planned", [destination for destination, _ in driver.due_targets()])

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
    """One run of a workflow. A dry run is the same without `drive`."""

    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._store = Store(workflow.work)
        self._memory = Memory(self._store)
        self._survey = Survey(self._memory)
        self._publisher = Publisher(workflow.folder)
        self._published: dict[Path, str] = {}
        self._running: dict[str, Handle] = {}
        self._ended: dict[str, str | None] = {}
        """The failure of each job that has ended, or None, by its key."""
        self._pause = _FIRST_POLL_SECONDS
        earlier_keys = {}
        with suppress(InputError):
            earlier_keys = {step.name: step.key for step in read_status(workflow.folder).steps if step.key}
        self._reasons = Reasons(self._memory, earlier_keys)

    def drive(self, executor: Executor, observer: Observer | None) -> RunStatus:
        def announce(status: RunStatus) -> RunStatus:
            write_status(self._workflow.folder, status)
            if observer:
                observer(status)
            return status

        try:
            self._publish()
            self._store.save_input_digests()
            while (ready := self._ready()) or self._running:
                steps = {key: node.step for key, node in ready.items()}
                for key, allocation in executor.allocate(steps, list(self._running.values())).items():
                    self._running[key] = executor.submit(Job.prepare(ready[key], self._store, allocation))
                announce(self.status("running"))
                if self._collect():
                    self._publish()
        except BaseException:
            stopped = as_stopped(self.status("running"))
            for handle in self._running.values():
                if not handle.cluster_job:
                    handle.close()
            announce(stopped)
            raise
        if any(self._ended.values()):
            return announce(self.status("failed"))
        self._publisher.withdraw_the_rest()
        return announce(self.status("finished"))

    def due_targets(self) -> Iterator[tuple[Path, Content]]:
        """Surveys the plan, and gives the targets that are made but not yet where they belong."""
        survey = Survey(self._memory)
        for destination, source in survey.targets(Bundle(self._workflow.targets)):
            content = survey.content(source)
            if content is None or self._published.get(destination) == content.digest:
                continue
            if self._publisher.is_current(destination, content):
                self._published[destination] = content.digest
            elif not survey.require(source):
                yield destination, content
        # If the run is stopped in the middle of a survey, its status is made from the last whole one.
        self._survey = survey

    def status(self, state: RunState, due: Sequence[Path] = ()) -> RunStatus:
        steps: dict[Step, StepStatus] = {}
        for step, node in self._survey.nodes.items():
            steps[step] = self._step_status(node, steps)
        choices = {each.placeholder: each.choice for each in self._survey.undecided if each.placeholder}
        rows = list(steps.values())
        rows += [StepStatus(name, "undecided", f"after {choice.name}") for name, choice in choices.items()]
        # Publishing is shown like a step where it is news: in a dry run, or when it has replaced a file.
        if due:
            more = f", and {len(due) - 1} more" if due[1:] else ""
            rows.append(
                StepStatus("publish", "waiting", f"the run's folder lacks the current {due[0]}{more}")
            )
        elif self._publisher.warnings:
            rows.append(StepStatus("publish", "done", warnings=list(self._publisher.warnings)))
        return RunStatus(state, rows, list(map(str, self._published)))

    def _publish(self) -> None:
        for destination, content in self.due_targets():
            self._publisher.publish(destination, content)
            self._published[destination] = content.digest

    def _step_status(self, node: Node, upstream: Mapping[Step, StepStatus]) -> StepStatus:
        row, key = partial(StepStatus, node.step.name, role=node.step.role), node.key or ""
        if node.result and not node.must_run:
            manifest = node.result.manifest
            row = partial(row, key=key, seconds=manifest.seconds, warnings=manifest.warnings)
            return row("done", notes=manifest.notes) if key in self._ended else row("cached")
        reason, notes = self._reasons.of(node, self._survey)
        row = partial(row, key=self._reasons.earlier_keys.get(node.step.name), notes=notes)
        if failure := self._ended.get(key):
            return row("failed", failure, log=self._log(key))
        if handle := self._running.get(key):
            report = Report.read(handle.job.mailbox)
            row = partial(row, progress=report.progress, warnings=report.warnings, log=self._log(key))
            return row("running", handle.note or reason, cluster_job=handle.cluster_job)
        checks = self._unchecked_inputs() if node.step.budget_fields else []
        lacking = [check.step for check in checks if self._ended.get(check.key or "")]
        lacking += [step for step in node.waits_for if upstream[step].state in ("failed", "blocked")]
        return row("blocked", f"needs {lacking[0].name}") if lacking else row("waiting", reason)

    def _log(self, key: str) -> str:
        return str(self._store.log(key).relative_to(self._workflow.work))

    def _ready(self) -> dict[str, Node]:
        unchecked = self._unchecked_inputs()
        return {
            node.key: node
            for node in self._survey.nodes.values()
            if node.key and node.must_run and not node.waits_for
            if node.key not in self._running and not self._ended.get(node.key)
            if not (unchecked and node.step.budget_fields)
        }

    def _unchecked_inputs(self) -> list[Node]:
        return [node for node in self._survey.nodes.values() if node.step.precedes_training and node.must_run]

    def _collect(self) -> bool:
        """Waits until a job ends or a report is due, and says whether one has ended."""
        deadline = time.monotonic() + _REPORT_SECONDS
        while time.monotonic() < deadline:
            ended = {key: handle for key, handle in self._running.items() if handle.has_ended()}
            for key, handle in ended.items():
                self._ended[key] = handle.failure
                self._memory.forget(key)
                self._running.pop(key).close()
            if ended:
                self._pause = _FIRST_POLL_SECONDS
                return True
            time.sleep(self._pause)
            self._pause = min(1.1 * self._pause, _LONGEST_POLL_SECONDS)
        return False
