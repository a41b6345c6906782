"""Training and decoding beside stock Sockeye on the GPU that CUDA_VISIBLE_DEVICES names, in a few minutes.

It needs no data. Without a GPU it takes a small model, to show that the benchmark itself works.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import training
from benchmarks.speed.bench import Bench, Row, run
from jhu_robust.corpus.demo import generate
from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import TokenFiles, TrainJob, TranslateJob
from jhu_robust.engines.settings import DecodingSettings, StoppingSettings, TrainingSettings
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair

_ON_GPU = bool(os.environ.get("CUDA_VISIBLE_DEVICES"))


def _prepare(folder: Path) -> tuple[TrainJob, TokenFiles]:
    pairs = list(generate(Pair("fr", "en"), "plain", "train", 40_000 if _ON_GPU else 1000))
    files = {name: TokenFiles(folder / f"{name}.fr", folder / f"{name}.en") for name in ("train", "valid")}
    for side in (0, 1):
        write_lines(files["train"][side], (pair[side] for pair in pairs))
        write_lines(files["valid"][side], (pair[side] for pair in pairs[: len(pairs) // 20]))
    write_lines(folder / "words", sorted({word for pair in pairs for word in " ".join(pair).split()}))
    settings = TrainingSettings(
        batch_tokens=4096 if _ON_GPU else 512, schedule="inverse_sqrt", warmup=100, checkpoint_every=10**6
    )
    job = TrainJob(
        state=folder / "state",
        output=folder / "ours",
        model=training.BASE if _ON_GPU else training.SMALL,
        training=settings,
        stopping=StoppingSettings(max_epochs=2 if _ON_GPU else 1),
        vocabularies=TokenFiles(folder / "words", folder / "words"),
        validation=(files["valid"],),
    )
    return job, files["train"]


def compare(folder: Path) -> Iterator[Row]:
    bench, (job, data) = Bench(folder, folder, 1, 1), _prepare(folder)
    ours, stock = training.ours_and_stock(bench, job, data)
    yield Row("training", f"{stock.rate:,.0f} tokens/s", f"{ours.rate:,.0f} tokens/s", ours.rate / stock.rate)

    source, models = job.validation[0].source, (ours.model, ours.model)
    started = time.perf_counter()
    get_engine("sockeye").translate(
        TranslateJob(models=models, source=source, output=folder / "out", decoding=DecodingSettings())
    )
    seconds = time.perf_counter() - started
    peer, _ = run(
        *(sys.executable, "-m", "sockeye.translate", *([] if _ON_GPU else ["--use-cpu"]), "--batch-size", 64),
        *("--models", *models, "--input", source, "--output", folder / "stock.out"),
        environment=bench.stock_environment(),
    )
    yield Row("decoding with an ensemble of 2", f"{peer:.1f} s", f"{seconds:.1f} s", peer / seconds)


if __name__ == "__main__":
    print("| work | stock Sockeye | ours | speed-up | |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for row in compare(Path(scratch)):
            print(row, flush=True)
