"""What a Slurm job runs. It only waits for a worker, so it can answer a signal whatever the step is doing."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from submitit.helpers import DelayedSubmission

from jhu_robust.errors import WorkflowError
from jhu_robust.files import read_json, remove, write_json
from jhu_robust.workflow.job import FAILURE_FILE
from jhu_robust.workflow.worker_process import WorkerProcess


@dataclass(frozen=True)
class Supervisor:
    job_file: Path
    log: Path
    environment: dict[str, str]

    def __call__(self) -> None:
        self.forget_last_attempt()
        with closing(WorkerProcess(self.job_file, self.log, self.environment)) as worker:
            code = worker.wait()
        write_json(self._exit_file, code)
        if code:
            raise WorkflowError(f"The step failed: see {self.log}")

    def checkpoint(self) -> DelayedSubmission:
        """Has submitit requeue the job. A training then resumes from its own folder."""
        return DelayedSubmission(self)

    def exit_code(self) -> int | None:
        with suppress(FileNotFoundError):
            return int(read_json(self._exit_file))
        return None

    def forget_last_attempt(self) -> None:
        remove(self._exit_file)
        remove(self.job_file.with_name(FAILURE_FILE))

    @property
    def _exit_file(self) -> Path:
        return self.job_file.with_name("exit.json")
