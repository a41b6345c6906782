"""A task that a tiny model really learns in seconds: writing the source in capitals."""

import random
import sys

import numpy as np
import pytest

from jhu_robust.engines.jobs import ExportJob, TokenFiles, TrainJob
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.files import write_lines
from tests.engines.stock import installed, run_in, training_engines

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
        return self.engine.train(job, data or (lambda _: [self.train]), listener)

    def weights(self, file):
        """As arrays, by the engine's own reader."""
        if self.engine.name == "sockeye":
            import torch

            return {name: each.numpy() for name, each in torch.load(file).items()}
        script = (
            "import mxnet, numpy, sys; "
            "numpy.savez(sys.argv[2], **{k: v.asnumpy() for k, v in mxnet.nd.load(sys.argv[1]).items()})"
        )
        run_in(self.engine, script, file, self.folder / "weights.npz")
        return dict(np.load(self.folder / "weights.npz"))

    def fresh(self, part):
        return [self.pairs(f"epoch-{part.epoch}-{part.start}", 300)]


@pytest.fixture(scope="session", params=training_engines("contract"))
def task(request, tmp_path_factory):
    """Every engine that trains must pass the tests that use this."""
    return Task(tmp_path_factory.mktemp("task"), installed(request.param))


@pytest.fixture(scope="session")
def trained(task):
    """The result of a training, whose snapshot and export are in the task's folder."""
    schedule = {"schedule": "linear", "decay_updates": 500, "checkpoint_every": 100}
    result = task.run(task.folder, training=schedule, stopping={"patience": None})
    if "export" in task.engine.abilities:
        task.engine.export(ExportJob(model=task.folder / "snapshot/model", output=task.folder / "exported"))
    return result


@pytest.fixture(scope="session")
def sockeye_in_process():
    sys.path += map(str, installed("sockeye").import_path())
    import torch

    torch.set_num_threads(1)
