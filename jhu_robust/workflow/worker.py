"""The process that runs one job: `python -m jhu_robust.workflow.worker MAILBOX`."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
import uuid
from pathlib import Path

from filelock import FileLock

from jhu_robust.errors import JhuRobustError, WorkflowError
from jhu_robust.files import remove, sha256
from jhu_robust.notices import forwarded_notices
from jhu_robust.processes import exit_at_once, wait_for_fork
from jhu_robust.workflow.context import Context, Report
from jhu_robust.workflow.job import JOB_FILE, USERS_PATH_VARIABLE, Job
from jhu_robust.workflow.store import FileRecord, Manifest, files_under
from jhu_robust.workflow.survey import Content


def main() -> int:
    wait_for_fork()
    # The driver's import path is for this process alone. A user's command may run on another Python.
    os.environ["PYTHONPATH"] = os.environ.pop(USERS_PATH_VARIABLE)
    # Slurm warns every process of a job that its time is nearly up. The supervisor answers for all.
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_driver, daemon=True).start()
    job: Job = pickle.loads(Path(sys.argv[1], JOB_FILE).read_bytes())
    try:
        # Another run in this work folder may be at the same step, or the same training.
        with job.store.held(), FileLock(job.store.lock(job.state_key)):
            if not job.is_done():
                _run(job)
    except Exception as error:
        traceback.print_exc()
        kind = type(error).__name__
        message = str(error) if isinstance(error, JhuRobustError | OSError) else f"{kind}: {error}"
        Report(failure=message or kind).write(job.mailbox)
        return 1
    return 0


def _end_with_the_driver() -> None:
    """The driver holds our standard input open. If it dies, so do we and all that we started."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def _run(job: Job) -> None:
    # The folder is named by the locked key, so that a later attempt clears what a killed one left.
    workspace, state = job.store.scratch(job.state_key), job.store.state(job.state_key)
    remove(workspace)
    cores, devices = job.allocation.cores, job.allocation.devices
    context = Context(workspace / "output", workspace / "scratch", state, cores, devices, job.mailbox)
    context.output.mkdir(parents=True)
    context.scratch.mkdir()
    if job.step.budget_fields:
        state.mkdir(parents=True, exist_ok=True)
    started, notes = time.monotonic(), list[str]()
    try:
        _refuse_changed_inputs(job, after_reading=False)
        with forwarded_notices(context.keep_warning, notes.append):
            summary = dict(job.step.run(context) or {})
        _refuse_changed_inputs(job, after_reading=True)
        files = {name: FileRecord.of(path) for name, path in files_under(context.output)}
        output = job.store.output(job.key)
        remove(output)
        output.parent.mkdir(exist_ok=True)
        context.output.rename(output)
    finally:
        remove(workspace)
    seconds = round(time.monotonic() - started, 2)
    manifest = Manifest(job.fingerprint, files, summary, context.warnings, seconds, notes)
    job.store.write_manifest(job.key, manifest)


def _refuse_changed_inputs(job: Job, after_reading: bool) -> None:
    """The driver checked them once, perhaps days ago."""
    for content in job.step.inputs.values():
        assert isinstance(content, Content)
        # Reading a user's file once more takes time, so only a training does that before it starts.
        if content.is_cached or after_reading or job.step.budget_fields:
            if not (file := _changed_file(content)):
                continue
            if after_reading and file.exists() and (state := job.store.state(job.state_key)).exists():
                # The next attempt would resume from weights that have seen the wrong text.
                state.rename(state.with_name(f"{state.name}-suspect-{uuid.uuid4().hex[:8]}"))
            change = "changed or deleted" if content.is_cached else "edited"
            raise WorkflowError(f"{file} was {change} during the run. Start the run again.")


def _changed_file(content: Content) -> Path | None:
    if content.is_cached:
        files = ((content.path / name, record) for name, record in content.files.items())
        return next((file for file, record in files if not record.matches(file)), None)
    found = {name: sha256(path) for name, path in files_under(content.path)}
    return content.path if found != content.checksums else None


if __name__ == "__main__":
    exit_at_once(main())
