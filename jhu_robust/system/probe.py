"""Times a few updates on random tokens, to tell how long a training will take on this machine."""

import random
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jhu_robust.engines import (
    Engine,
    ModelSettings,
    StoppingSettings,
    TokenFiles,
    TrainingSettings,
    TrainJob,
)
from jhu_robust.files import write_lines

# The first updates allocate memory, and on a GPU choose their kernels.
_UNTIMED_UPDATES = 2
_SENTENCE_TOKENS = (8, 48)
_BATCHES = 8


class Shape(NamedTuple):
    """All that decides the cost of an update."""

    model: ModelSettings
    training: TrainingSettings
    source_vocabulary: int
    target_vocabulary: int

    @property
    def megabytes(self) -> float:
        source, target = self.source_vocabulary, self.target_vocabulary
        rows = {"all": target, "target": source + target, "none": source + 2 * target}[self.model.tying]
        return 4 * (self._layer_weights + rows * self.model.size) / 10**6

    @property
    def work(self) -> float:
        """Proportional to the multiplications in one update."""
        weights = self._layer_weights + self.target_vocabulary * self.model.size
        return weights * self.training.batch_tokens * self.training.accumulate

    @property
    def _layer_weights(self) -> int:
        model = self.model
        attention, feed_forward = 4 * model.size**2, 2 * model.size * model.feed_forward
        return model.encoder_layers * (attention + feed_forward) + model.decoder_layers * (
            2 * attention + feed_forward
        )


class _Timed(Exception):
    pass


class _Stopwatch:
    """Listens to a training, and ends it once it has seen enough."""

    def __init__(self, seconds: float, warn: Callable[[str], None]) -> None:
        self._seconds, self._warn = seconds, warn
        self._started = self.seconds_per_update = 0.0

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        if done == _UNTIMED_UPDATES:
            self._started = time.monotonic()
        elif done > _UNTIMED_UPDATES and (elapsed := time.monotonic() - self._started) > self._seconds:
            self.seconds_per_update = elapsed / (done - _UNTIMED_UPDATES)
            raise _Timed

    def warn(self, message: str) -> None:
        self._warn(message)


def seconds_per_update(
    engine: Engine,
    shape: Shape,
    threads: int,
    seconds: float = 5,
    warn: Callable[[str], None] = lambda _: None,
) -> float:
    """One batch is timed, and stands for each of those that an update accumulates."""
    draw, words = random.Random(1), [f"w{number}" for number in range(shape.target_vocabulary)]
    shortest, longest = (min(length, shape.model.max_length) for length in _SENTENCE_TOKENS)
    count = _BATCHES * shape.training.batch_tokens // shortest
    sentences = [" ".join(draw.choices(words, k=draw.randint(shortest, longest))) for _ in range(count)]
    settings = TrainingSettings(
        batch_tokens=shape.training.batch_tokens, dropout=shape.training.dropout, checkpoint_every=10**9
    )
    stopwatch = _Stopwatch(seconds, warn)
    with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch, suppress(_Timed):
        files = {}
        for name, lines in ("words", words), ("train", sentences), ("valid", sentences[:1]):
            write_lines(Path(scratch, name), lines)
            files[name] = TokenFiles(Path(scratch, name), Path(scratch, name))
        job = TrainJob(
            state=Path(scratch, "state"),
            output=Path(scratch, "output"),
            model=shape.model,
            training=settings,
            stopping=StoppingSettings(),
            vocabularies=files["words"],
            validation=(files["valid"],),
            threads=threads,
        )
        engine.train(job, lambda _: [files["train"]], stopwatch)
    return stopwatch.seconds_per_update * shape.training.accumulate
