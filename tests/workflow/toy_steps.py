"""Steps with nothing to do with translation. Workers import them from here."""

import os
import signal
import time
from pathlib import Path

import psutil

from jhu_robust.errors import InputError
from jhu_robust.notices import Counted
from jhu_robust.workflow import Input, Needs, Step


class Write(Step):
    kind = "write"
    text: str
    unused: int = 0

    def run(self, context):
        (context.output / "text").write_text(self.text)
        (context.output / "unused").write_text(str(self.unused))
        return {"length": len(self.text)}


class Doubt(Step):
    """Its summary is that of a corpus's scores."""

    kind = "doubt"
    warning: str

    def run(self, context):
        context.warn(self.warning)
        return {"levels": [{"above": 0.1, "up_to": 1.0, "pairs": 1, "samples": []}], "rejected": []}


class DoubtEachBatch(Step):
    kind = "doubt-each-batch"

    def run(self, context):
        for count in 2, 1, 2:
            context.warn(Counted(count, "line", "had no end."))
            context.warn("The model is odd.")
        return {}


class Join(Step):
    kind = "join"
    parts: tuple[Input, ...]

    def run(self, context):
        (context.output / "text").write_text("".join(part.path.read_text() for part in self.parts))
        return {}


class Count(Step):
    """A training: it says how far its folder had got."""

    kind = "count"
    budget_fields = ("up_to",)
    rate: int
    up_to: int

    def run(self, context):
        counter = context.state / "counter"
        (context.output / "text").write_text(f"from {counter.read_text() if counter.exists() else 0}")
        counter.write_text(str(self.up_to))
        return {}


class CountOnceAllowed(Count):
    permit: str

    def run(self, context):
        context.report(1)
        wait_until(Path(self.permit).exists)
        return super().run(context)


class Fail(Step):
    kind = "fail"
    killed: bool = False

    def run(self, context):
        (context.output / "text").write_text("half")
        if self.killed:
            os.kill(os.getpid(), signal.SIGKILL)
        raise InputError("line 3 is wrong")


class Meet(Step):
    """Ends only once `other` exists, so two of them finish only side by side."""

    kind = "meet"
    needs = Needs(cores=8, gpu=True)
    own: str
    other: str

    def run(self, context):
        context.report(1, 2, "waits", "loss 1.50")
        Path(self.own).write_text(str(os.getpid()))
        wait_until(Path(self.other).exists)
        given = [context.cores, os.environ["OMP_NUM_THREADS"], os.environ["CUDA_VISIBLE_DEVICES"]]
        (context.output / "text").write_text(" ".join(map(str, given)))
        return {}


class EditInput(Step):
    kind = "edit"
    file: Input

    def run(self, context):
        self.file.path.write_text("edited")
        return {}


class Attempts(Step):
    """A training that ends only in its last attempt."""

    kind = "attempts"
    budget_fields = ("last",)
    last: int

    def run(self, context):
        (context.state / str(os.getpid())).touch()
        attempt = len(list(context.state.iterdir()))
        context.report(attempt)
        wait_until(lambda: attempt == self.last, seconds=180)
        (context.output / "text").write_text(str(attempt))
        return {}


class ShowJob(Step):
    kind = "show-job"
    needs = Needs(cores=8, gpu=True, several_devices=True)

    def run(self, context):
        names = ["SLURM_JOB_PARTITION", "SLURM_MEM_PER_NODE", "GREETING", "CUDA_VISIBLE_DEVICES"]
        given = [*map(os.environ.get, names), context.cores, context.devices]
        (context.output / "text").write_text(" ".join(map(str, given)))
        return {}


class LearnFromEdit(EditInput):
    budget_fields = ("name",)

    def run(self, context):
        (context.state / "learned").touch()
        return super().run(context)


def wait_until(condition, seconds=60):
    for _ in range(20 * seconds):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError(condition)


def has_ended(pid):
    """A zombie has ended too: only its parent has yet to ask how."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
