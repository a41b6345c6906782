"""What a training pays for text that is drawn afresh in each epoch. The training has one thread.

python -m benchmarks.feeding start RECIPE SYSTEM WORK     the processor time before the first update
python -m benchmarks.feeding epochs RECIPE SYSTEM WORK    the cost of text in the first two epochs

`start` only watches a command, so with --program it measures another release too. Run it first: it leaves in
WORK the training's inputs, which `epochs` needs.
"""

import argparse
import json
import random
import signal
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import Part, TextFile
from jhu_robust.engines.pairs import StoredPairs
from jhu_robust.engines.settings import StoppingSettings
from jhu_robust.recipe import load_recipe
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.training.train import Train
from jhu_robust.workflow import Context
from jhu_robust.workflow.store import Store
from jhu_robust.workflow.survey import Memory, Survey


def seconds_of(processes: Iterable[psutil.Process]) -> float:
    """Gives their processor time, with that of their children that have ended."""
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def start(arguments: argparse.Namespace) -> None:
    system, seed = arguments.system, random.randrange(10**9)
    settings = [
        f"only=[{system}]",
        f"systems.{system}.against=null",
        "scoring.baseline=null",
        "resources={cores: 1, threads: 1}",
        # No training with this seed is stored, so it starts from the beginning.
        f"systems.{system}.training.seed={seed}",
    ]
    command = [arguments.program, "run", arguments.recipe, "--work", arguments.work, "--name", str(seed)]
    command += [f"--set={each}" for each in settings]
    at_its_start, at_progress = None, None
    with psutil.Popen(command) as run:
        try:
            while run.poll() is None:
                time.sleep(0.2)
                statuses = (
                    json.loads(each.read_bytes()) for each in arguments.work.glob(f"*-{seed}/status.json")
                )
                steps = {step["name"]: step for status in statuses for step in status["steps"]}
                if steps.get(f"train {system}", {}).get("state") != "running":
                    continue
                seconds = seconds_of([run, *run.children(recursive=True)])
                progress = steps[f"train {system}"]["progress"]
                at_its_start = at_its_start or seconds
                at_progress = at_progress or (progress and seconds)
                if progress and progress["unit"] == "updates":
                    print(f"The whole command's processor seconds until update {progress['done']}:")
                    print(f"  {at_its_start:.1f} when the training's step started")
                    print(f"  {at_progress:.1f} when it first showed progress\n  {seconds:.1f} in all")
                    return
        finally:
            with suppress(psutil.NoSuchProcess):
                run.send_signal(signal.SIGINT)
    raise SystemExit("The run ended before an update was shown.")


def epochs(arguments: argparse.Namespace) -> None:
    """Trains in the first epoch, makes the rest of its text, and trains a new model on the second."""

    planned = SystemPlans(graph_of(load_recipe(arguments.recipe))).named(arguments.system).training
    assert isinstance(planned, Train)
    survey = Survey(Memory(Store(arguments.work)))
    if any(map(survey.require, planned.inputs.values())):
        raise SystemExit(f"{arguments.work} lacks the training's inputs. Run `start` first.")
    step = planned.with_inputs(lambda _, source: survey.content(source) or source)
    with tempfile.TemporaryDirectory(dir=arguments.work) as name:
        folder = Path(name)
        job, feed = step._job_and_feed(Context(folder / "output", folder, folder / "state", 1, 1, folder))
        if not (feed and (parts := feed.parts)):
            raise SystemExit("This training has the same text in each epoch.")
        with feed.running() as data:
            meter = Meter()

            def timed(part: Part) -> Sequence[TextFile]:
                """The trainer's reading is repeated here, since its own clock is in another process."""
                asked = time.monotonic()
                files = data(part)
                given, before = time.monotonic(), time.process_time()
                pairs = StoredPairs(file for file in files if isinstance(file, Path))
                pairs.is_a_part = True
                pairs.plan_batches(job.training.batch_tokens, np.random.default_rng(1))
                meter.tokens[part] = pairs.statistics().num_tokens_target
                meter.note(given - asked, time.process_time() - before)
                return files

            def train(title: str, updates: int, epoch: int) -> float:
                """Gives the trainer's processor seconds for each target token."""
                meter.start_training()
                # The parts of a later epoch are all large.
                cut = parts.model_copy(update={"smallest": parts.largest}) if epoch else parts
                own = {"state": folder / f"state-{epoch}", "output": folder / f"output-{epoch}", "parts": cut}
                result = get_engine(step.engine).train(
                    job.model_copy(update=own | {"stopping": StoppingSettings(max_updates=updates)}),
                    lambda part: timed(part._replace(epoch=part.epoch + epoch)),
                    meter,
                )
                print(f"{title}: {meter.of_training()}", flush=True)
                return meter.trainer_seconds / (result.target_tokens * (updates - 1) / updates)

            def make_rest(title: str, epoch: int, trainer: float, most_parts: int) -> None:
                before, earlier = meter.producer_seconds(), len(meter.tokens)
                # One part is always under way, so the work of as many parts as are asked for is timed.
                for _ in range(most_parts):
                    if (part := parts.after(list(meter.tokens)[-1])).epoch == epoch:
                        timed(part)
                if tokens := sum(list(meter.tokens.values())[earlier:]):
                    each = (meter.producer_seconds() - before) / tokens
                    rate = f"{1 / each:,.0f} target tokens a processor second"
                    print(f"{title}: {rate}, which is {each / trainer:.1%} of the trainer's", flush=True)

            print(f"An epoch has {parts.pairs:,} pairs, in parts of up to {parts.largest:,}.")
            trainer = train("Training in the first epoch", arguments.updates // 4, 0)
            make_rest("Making the rest of it", 0, trainer, parts.pairs // parts.smallest)
            trainer = train("Training in the second epoch", arguments.updates, 1)
            make_rest("Making more of it", 1, trainer, 8)


class Meter:
    """Listens to a training, and times it from its first update to its last."""

    def __init__(self) -> None:
        self.tokens: dict[Part, int] = {}
        self._own_reading = 0.0

    def start_training(self) -> None:
        self._clocks: list[tuple[float, float]] = []
        self._waits: list[float] = []
        self._reads: list[float] = []

    def note(self, waited: float, read: float) -> None:
        self._own_reading += read
        if self._clocks:
            self._waits.append(waited)
            self._reads.append(read)

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        self._clocks.append((time.monotonic(), seconds_of(_children(are_forks=False))))

    def warn(self, message: str) -> None:
        print(message, file=sys.stderr)

    @property
    def trainer_seconds(self) -> float:
        return self._clocks[-1][1] - self._clocks[0][1]

    def producer_seconds(self) -> float:
        return seconds_of(_children(are_forks=True)) + time.process_time() - self._own_reading

    def of_training(self) -> str:
        passed = self._clocks[-1][0] - self._clocks[0][0]
        waited, read = sum(self._waits), sum(self._reads)
        return (
            f"{len(self._clocks) - 1} updates took {passed:.0f} s, and {self.trainer_seconds:.0f} s of the "
            f"processor. For {len(self._waits)} further parts the trainer waited {waited:.3f} s and read "
            f"{read:.3f} s, which is {(waited + read) / passed:.2%} of its time."
        )


def _children(are_forks: bool) -> list[psutil.Process]:
    """The processes that make the text are forks, and so have this one's command line."""
    own = psutil.Process()
    return [each for each in own.children() if (each.cmdline() == own.cmdline()) == are_forks]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["start", "epochs"])
    parser.add_argument("recipe", type=Path)
    parser.add_argument("system")
    parser.add_argument("work", type=Path)
    parser.add_argument("--program", type=Path, default=Path(sys.executable).with_name("jhu-robust"))
    parser.add_argument(
        "--updates", type=int, default=240, help="in the second epoch; the first has a quarter"
    )
    given = parser.parse_args()
    {"start": start, "epochs": epochs}[given.what](given)
