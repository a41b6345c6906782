"""Short trainings on made-up tokens, which tell whether a device works and how long an update takes on it."""

import random
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.engines import Engine, Listener, get_engine
from jhu_robust.engines.jobs import ExportJob, TokenFiles, TrainJob, TranslateJob
from jhu_robust.engines.settings import DecodingSettings, ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.errors import EngineError, GpuUnusableError
from jhu_robust.files import write_lines
from jhu_robust.notices import ABOUT_THE_MACHINE

# The first updates allocate memory, and on a GPU choose their kernels.
_UNTIMED_UPDATES = 2
_TIMED_SECONDS = 5
_SENTENCE_TOKENS = (8, 48)
_BATCHES = 8

_WORDS = "a b c d e f g h"
_TINY_TRAINING = {
    "model": ModelSettings(
        encoder_layers=1, decoder_layers=1, size=32, feed_forward=64, heads=4, max_length=10
    ),
    "training": TrainingSettings(batch_tokens=64),
    "stopping": StoppingSettings(max_updates=3),
}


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

    def __init__(self) -> None:
        self._started = self.seconds_per_update = 0.0

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        if done == _UNTIMED_UPDATES:
            self._started = time.monotonic()
        elif done > _UNTIMED_UPDATES and (elapsed := time.monotonic() - self._started) > _TIMED_SECONDS:
            self.seconds_per_update = elapsed / (done - _UNTIMED_UPDATES)
            raise _Timed

    def warn(self, message: str) -> None:
        pass


def seconds_per_update(engine: Engine, shape: Shape, threads: int) -> float:
    """One batch is timed, and stands for each of those that an update accumulates."""
    draw, words = random.Random(1), [f"w{number}" for number in range(shape.target_vocabulary)]
    shortest, longest = (min(length, shape.model.max_length) for length in _SENTENCE_TOKENS)
    count = _BATCHES * shape.training.batch_tokens // shortest
    sentences = [" ".join(draw.choices(words, k=draw.randint(shortest, longest))) for _ in range(count)]
    settings = TrainingSettings(
        batch_tokens=shape.training.batch_tokens, dropout=shape.training.dropout, checkpoint_every=10**9
    )
    stopwatch = _Stopwatch()
    with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch, suppress(_Timed):
        options = {"model": shape.model, "training": settings, "stopping": StoppingSettings()}
        _train(engine, Path(scratch), words, sentences, stopwatch, threads=threads, **options)
    return stopwatch.seconds_per_update * shape.training.accumulate


class DeviceTrial(NamedTuple):
    trained_by: str
    decoders: list[str]
    ctranslate2_fault: str | None


class _RefusesTheCpu:
    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        pass

    def warn(self, message: str) -> None:
        """Other warnings are about the model, which has hardly been trained."""
        if message.startswith(ABOUT_THE_MACHINE):
            raise EngineError(message.removeprefix(ABOUT_THE_MACHINE).partition(" The work is now")[0])


def try_device(engine_name: str, gpu: str, announce: Callable[[str], None]) -> DeviceTrial:
    """Trains a tiny model on one device, and decodes with it through every backend.

    `gpu` is empty for the CPU. Raises EngineError, with the remedy, if the engine cannot work there.
    """
    engine = get_engine(engine_name).with_gpus(gpu)
    engine.ensure_installed(announce)
    with tempfile.TemporaryDirectory(prefix="jhu-robust-") as name:
        folder = Path(name)
        sentences = [_WORDS[start:] for start in range(0, len(_WORDS), 2)]
        model = _train(engine, folder, _WORDS.split(), sentences, _RefusesTheCpu(), **_TINY_TRAINING)
        _decode(engine, (model, model), folder)
        decoders, fault = [f"{engine.name} (an ensemble)"], None
        if "export" in engine.abilities:
            engine.export(ExportJob(model=model, output=folder / "exported"))
            try:
                _decode(get_engine("ctranslate2").with_gpus(gpu), (folder / "exported",), folder)
                decoders.append("CTranslate2")
            except GpuUnusableError as error:
                fault = str(error)
    return DeviceTrial(" and ".join(map(" ".join, engine.tools().items())), decoders, fault)


def _train(
    engine: Engine, folder: Path, words: list[str], sentences: list[str], listener: Listener, **options: Any
) -> Path:
    """Trains a model to copy the sentences, and gives its folder. `options` are fields of `TrainJob`."""

    def both_sides(name: str, lines: list[str]) -> TokenFiles:
        write_lines(folder / name, lines)
        return TokenFiles(folder / name, folder / name)

    text = both_sides("text", sentences)
    job = TrainJob(
        state=folder / "state",
        output=folder / "snapshot",
        vocabularies=both_sides("words", words),
        validation=(both_sides("validation", sentences[:1]),),
        **options,
    )
    engine.train(job, lambda _: [text], listener)
    return job.output / "model"


def _decode(engine: Engine, models: tuple[Path, ...], folder: Path) -> None:
    job = TranslateJob(
        models=models, source=folder / "text", output=folder / "output", decoding=DecodingSettings(beam=2)
    )
    engine.translate(job, _RefusesTheCpu())
    if len(list(job.results())) != len(_WORDS.split()):
        raise EngineError(f"{engine.name} did not give a translation for each line.")
