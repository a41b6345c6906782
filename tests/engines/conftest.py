"""A task that a tiny model really learns in seconds: writing the source in capitals."""

import random
import sys

import pytest

from jhu_robust.engines import (
    ExportJob,
    ModelSettings,
    StoppingSettings,
    TokenFiles,
    TrainingSettings,
    TrainJob,
    get_engine,
)
from jhu_robust.files import write_lines

LETTERS = "abcdefghijkl"
MODEL = {
    "encoder_layers": 1,
    "decoder_layers": 1,
    "size": 32,
    "feed_forward": 64,
    "heads": 4,
    "max_length": 12,
}
TRAINING = {"batch_tokens": 256, "learning_rate": 0.01, "warmup": 20, "checkpoint_every": 10, "keep_best": 2}


class Task:
    def __init__(self, folder, engine):
        self.folder, self.engine = folder, engine
        self.train, self.valid = self.pairs("train", 600), self.pairs("valid", 40)
        self.vocabularies = self.write("vocabulary", LETTERS, LETTERS.upper())

    def write(self, name, sources, targets):
        files = TokenFiles(self.folder / f"{name}.source", self.folder / f"{name}.target")
        write_lines(files.source, sources)
        write_lines(files.target, targets)
        return files

    def pairs(self, name, count):
        draw = random.Random(name)
        lines = [" ".join(draw.sample(LETTERS, draw.randint(2, 7))) for _ in range(count)]
        return self.write(name, lines, map(str.upper, lines))

    def job(self, folder, output="snapshot", model=None, training=None, stopping=None, **others):
        fields = {
            "state": folder / "state",
            "output": folder / output,
            "model": ModelSettings(**MODEL | (model or {})),
            "training": TrainingSettings(**TRAINING | (training or {})),
            "stopping": StoppingSettings(**stopping or {"max_updates": 30}),
            "vocabularies": self.vocabularies,
            "validation": (self.valid,),
        }
        return TrainJob(**fields | others)

    def run(self, folder, output="snapshot", data=None, listener=None, **settings):
        job = self.job(folder, output, **settings)
        return self.engine.train(job, data or (lambda epoch: [self.train]), listener)

    def fresh(self, epoch):
        return [self.pairs(f"epoch-{epoch}", 300)]


@pytest.fixture(scope="session", params=["sockeye"])
def task(request, tmp_path_factory):
    """Every engine that trains must pass the tests that use this."""
    engine = get_engine(request.param)
    engine.ensure_installed(print)
    return Task(tmp_path_factory.mktemp("task"), engine)


@pytest.fixture(scope="session")
def trained(task):
    """The result of a training, whose snapshot and export are in the task's folder."""
    schedule = {"schedule": "linear", "decay_updates": 500, "checkpoint_every": 100}
    result = task.run(task.folder, training=schedule, stopping={"patience": None})
    task.engine.export(ExportJob(model=task.folder / "snapshot/model", output=task.folder / "exported"))
    return result


@pytest.fixture(scope="session")
def sockeye_in_process():
    engine = get_engine("sockeye")
    engine.ensure_installed(print)
    sys.path += map(str, engine.import_path())
    import torch

    torch.set_num_threads(1)
