"""Trains a tiny model on one device, and decodes with it through every backend."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jhu_robust.engines import (
    DecodingSettings,
    Engine,
    ExportJob,
    ModelSettings,
    StoppingSettings,
    TokenFiles,
    TrainingSettings,
    TrainJob,
    TranslateJob,
    get_engine,
)
from jhu_robust.engines.gpu_faults import ABOUT_THE_MACHINE
from jhu_robust.errors import EngineError, GpuUnusableError
from jhu_robust.files import write_lines

_WORDS = "a b c d e f g h"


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
    """`gpu` is empty for the CPU. Raises EngineError, with the remedy, if the engine cannot work there."""
    engine = get_engine(engine_name).with_gpus(gpu)
    engine.ensure_installed(announce)
    with tempfile.TemporaryDirectory(prefix="jhu-robust-") as name:
        folder = Path(name)
        model = _train(engine, folder)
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


def _train(engine: Engine, folder: Path) -> Path:
    write_lines(folder / "words", _WORDS.split())
    write_lines(folder / "text", (_WORDS[start:] for start in range(0, len(_WORDS), 2)))
    words, text = (TokenFiles(folder / name, folder / name) for name in ("words", "text"))
    job = TrainJob(
        state=folder / "state",
        output=folder / "snapshot",
        model=ModelSettings(
            encoder_layers=1, decoder_layers=1, size=32, feed_forward=64, heads=4, max_length=10
        ),
        training=TrainingSettings(batch_tokens=64),
        stopping=StoppingSettings(max_updates=3),
        vocabularies=words,
        validation=(text,),
    )
    engine.train(job, lambda _: [text], _RefusesTheCpu())
    return job.output / "model"


def _decode(engine: Engine, models: tuple[Path, ...], folder: Path) -> None:
    job = TranslateJob(
        models=models, source=folder / "text", output=folder / "output", decoding=DecodingSettings(beam=2)
    )
    engine.translate(job, _RefusesTheCpu())
    if len(list(job.results())) != len(_WORDS.split()):
        raise EngineError(f"{engine.name} did not give a translation for each line.")
