"""One step, ready to run in another process, and the files through which that process answers."""

import pickle
import time
import traceback
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from jhu_robust.errors import InputError, JhuRobustError, WorkflowError
from jhu_robust.files import make_private, read_json, remove, sha256, write_json, written_aside
from jhu_robust.notices import forwarded_notices
from jhu_robust.workflow import fingerprint
from jhu_robust.workflow.budget import Allocation
from jhu_robust.workflow.context import WARNINGS_FILE, Context, Progress
from jhu_robust.workflow.fingerprint import Fingerprint
from jhu_robust.workflow.step import File, Step
from jhu_robust.workflow.store import FileRecord, Manifest, Store, files_under
from jhu_robust.workflow.survey import Content, Node

FAILURE_FILE = "failure.json"


@dataclass(frozen=True)
class Failure:
    error: str
    """The exception's class name."""
    message: str

    @classmethod
    def died(cls, exit_code: int) -> "Failure":
        cause = f"was killed by signal {-exit_code}" if exit_code < 0 else f"ended with status {exit_code}"
        return cls("WorkerDied", f"its process {cause}")


@dataclass(frozen=True)
class Job:
    step: Step
    """With `Content` in place of each input."""
    key: str
    state_key: str
    fingerprint: Fingerprint
    user_files: tuple[Content, ...]
    store: Store
    allocation: Allocation
    mailbox: Path

    @classmethod
    def prepare(cls, node: Node, store: Store, allocation: Allocation) -> "Job":
        assert node.key
        step, digests = node.step, node.input_digests
        states = [
            key
            for each in (step, *step.equivalents())
            for key in fingerprint.keys(each, digests, without=each.budget_fields)
        ]
        return cls(
            step.with_inputs(lambda label, _: node.known[label]),
            node.key,
            next((key for key in states if store.state(key).exists()), states[0]),
            Fingerprint.of(step, digests),
            tuple(node.known[label] for label, source in step.inputs.items() if isinstance(source, File)),
            store,
            allocation,
            store.scratch(f"job-{uuid.uuid4().hex}"),
        )

    def post(self) -> None:
        with written_aside(self.file) as aside:
            # A step may hold a command's arguments.
            make_private(aside)
            aside.write_bytes(pickle.dumps(self))

    @property
    def file(self) -> Path:
        return self.mailbox / "job.pickle"

    @property
    def log(self) -> Path:
        return self.store.log(self.key)

    def is_done(self) -> bool:
        manifest = self.store.manifest(self.key)
        return bool(manifest and self.store.is_intact(self.key, manifest))

    def progress(self) -> Progress | None:
        # A network file system refuses a file that another node replaces while it is read.
        with suppress(OSError, InputError):
            return Progress(**read_json(self.mailbox / "progress.json"))
        return None

    def warnings(self) -> list[str]:
        """Those that the step has given so far."""
        with suppress(OSError, InputError):
            return list(read_json(self.mailbox / WARNINGS_FILE))
        return []

    def failure(self) -> Failure | None:
        with suppress(FileNotFoundError):
            return Failure(**read_json(self.mailbox / FAILURE_FILE))
        return None

    def execute(self) -> bool:
        """Run in the worker's process. Returns whether the step is done."""
        try:
            # Another run in this work folder may be at the same step, or the same training.
            with self.store.held(), FileLock(self.store.lock(self.state_key)):
                if not self.is_done():
                    self._run()
        except Exception as error:
            traceback.print_exc()
            kind = type(error).__name__
            message = str(error) if isinstance(error, JhuRobustError | OSError) else f"{kind}: {error}"
            write_json(self.mailbox / FAILURE_FILE, {"error": kind, "message": message or kind})
            return False
        return True

    def _run(self) -> None:
        # Named by the locked key, so that a later attempt clears what a killed one left.
        workspace = self.store.scratch(self.state_key)
        remove(workspace)
        context = Context(
            workspace / "output",
            workspace / "scratch",
            self.store.state(self.state_key),
            self.allocation.cores,
            self.mailbox / "progress.json",
            self.allocation.devices,
        )
        for folder in (
            context.output,
            context.scratch,
            *([context.state] if self.step.budget_fields else []),
        ):
            folder.mkdir(parents=True, exist_ok=True)
        started, notes = time.monotonic(), list[str]()
        try:
            self._refuse_changed_inputs(after_reading=False)
            with forwarded_notices(context.warn, notes.append):
                summary = dict(self.step.run(context))
            self._refuse_changed_inputs(after_reading=True)
            files = {name: FileRecord.of(path) for name, path in files_under(context.output)}
            output = self.store.output(self.key)
            remove(output)
            output.parent.mkdir(exist_ok=True)
            context.output.rename(output)
        finally:
            remove(workspace)
        seconds = round(time.monotonic() - started, 2)
        self.store.write_manifest(
            self.key, Manifest(self.fingerprint, files, summary, context.warnings, seconds, notes)
        )

    def _refuse_changed_inputs(self, after_reading: bool) -> None:
        """The driver checked them once, perhaps days ago."""
        for file, change in self._changed_inputs(
            rereads_user_files=after_reading or bool(self.step.budget_fields)
        ):
            if after_reading and file.exists():
                self._set_training_aside()
            raise WorkflowError(f"{file} was {change} during the run. Start the run again.")

    def _changed_inputs(self, rereads_user_files: bool) -> Iterator[tuple[Path, str]]:
        for content in self.step.inputs.values():
            assert isinstance(content, Content)
            if content.path.is_relative_to(self.store.output("")):
                if file := self.store.damaged_file(content.path, content.checksums):
                    yield file, "changed or deleted"
            elif rereads_user_files and content in self.user_files:
                found = {name: sha256(path) for name, path in files_under(content.path)}
                if found != content.checksums:
                    yield content.path, "edited"

    def _set_training_aside(self) -> None:
        """The next attempt would resume from weights that have seen the wrong text."""
        if (state := self.store.state(self.state_key)).exists():
            state.rename(state.with_name(f"{state.name}-suspect-{uuid.uuid4().hex[:8]}"))
