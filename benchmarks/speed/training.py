"""Our training loop against `sockeye-train` and Marian, in real target tokens a second."""

import json
import math
import os
import re
import sys
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.bench import PROGRAMS, Bench, Row, run
from jhu_robust.corpus import read_pairs
from jhu_robust.corpus.sampling import sample
from jhu_robust.corpus.settings import SampleSettings
from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import ScoreJob, TokenFiles, TrainJob
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.system import System

BASE = ModelSettings(tying="all", embedding_init="normal")
SMALL = BASE.model_copy(
    update={"encoder_layers": 2, "decoder_layers": 2, "size": 128, "feed_forward": 512, "heads": 4}
)

_TRAINING = TrainingSettings(
    batch_tokens=1024, learning_rate=0.003, schedule="inverse_sqrt", warmup=200, checkpoint_every=10**6
)
_VALIDATION_PAIRS = 1000
_WARM_UP_UPDATES = 5
"""Not timed: Sockeye traces and optimises its graph in them."""

_MATRIX_RATE = """
import time, torch
a, times = torch.randn(2048, 2048), []
for _ in range(12):
    start = time.perf_counter(); a @ a; times.append(time.perf_counter() - start)
print(2 * 2048**3 / min(times))
"""


class Clock:
    def __init__(self) -> None:
        self.times: list[float] = []

    def report(self, done: int, total: int | None, unit: str, note: str) -> None:
        self.times.append(time.perf_counter())

    def warn(self, message: str) -> None:
        print(message, file=sys.stderr)


class Outcome(NamedTuple):
    rate: float
    tokens: int
    updates: int
    model: Path


def small(bench: Bench) -> Iterator[Row]:
    return _compare(bench, "small model", SMALL, pairs=24000, epochs=2, marian_updates=200)


def base(bench: Bench) -> Iterator[Row]:
    return _compare(bench, "Transformer-base", BASE, pairs=1800, epochs=1, marian_updates=15)


def prepare(bench: Bench, model: ModelSettings, pairs: int) -> tuple[TrainJob, TokenFiles]:
    """A sample of Tatoeba and news, in the vocabulary of the real-data systems."""
    folder, text = bench.scratch("training"), System(bench.system("general")).text

    def read() -> Iterator[tuple[str, str]]:
        news = sorted(bench.data.glob("news/fr-en/*.fr.gz"))
        return chain(
            read_pairs([bench.data / "tatoeba/en-fr.tsv.gz"], text.pair, columns=(2, 1)),
            *(
                read_pairs([file, file.with_name(file.name.replace(".fr.", ".en."))], text.pair)
                for file in news
            ),
        )

    def write(name: str, settings: SampleSettings) -> TokenFiles:
        encoded = [(text.source.encode(s), text.target.encode(t)) for s, t in sample(read, settings)]
        fitting = [pair for pair in encoded if all(0 < len(side) <= model.max_length for side in pair)]
        files = TokenFiles(folder / f"{name}.source", folder / f"{name}.target")
        for side, file in enumerate(files):
            write_lines(file, (" ".join(pair[side]) for pair in fitting))
        return files

    job = TrainJob(
        state=folder / "state",
        output=folder / "ours",
        model=model,
        training=_TRAINING if model == SMALL else _TRAINING.model_copy(update={"learning_rate": 0.0002}),
        stopping=StoppingSettings(),
        vocabularies=TokenFiles(text.source.vocabulary_file, text.target.vocabulary_file),
        validation=(write("valid", SampleSettings(size=min(pairs // 20, _VALIDATION_PAIRS))),),
        threads=bench.cores,
    )
    return job, write("train", SampleSettings(size=pairs, skip=_VALIDATION_PAIRS))


def _compare(
    bench: Bench, label: str, model: ModelSettings, pairs: int, epochs: int, marian_updates: int
) -> Iterator[Row]:
    job, data = prepare(bench, model, pairs)
    job = job.model_copy(update={"stopping": StoppingSettings(max_epochs=epochs)})
    ours, stock = ours_and_stock(bench, job, data)
    marian = _marian(bench, job, data, marian_updates)
    quality = ""
    if model == SMALL:
        ours = _caught_up(ours, stock.tokens, job, data)
        perplexities = " / ".join(f"{perplexity(job, outcome.model):.2f}" for outcome in (stock, ours))
        quality = f"perplexity {perplexities} after {stock.tokens:,} / {ours.tokens:,} tokens"
    peak = float(run(sys.executable, "-c", _MATRIX_RATE, environment=bench.stock_environment())[1])

    def shown(rate: float) -> str:
        return f"{rate:,.0f} tokens/s ({rate * _operations_per_token(job, data) / peak:.0%})"

    work = f"training, {label} (share of {peak / 1e9:.0f} GFLOP/s)"
    yield Row(work, shown(stock.rate), shown(ours.rate), ours.rate / stock.rate, quality)
    yield Row("the same, against Marian", shown(marian), shown(ours.rate), ours.rate / marian)


def ours_and_stock(bench: Bench, job: TrainJob, data: TokenFiles) -> tuple[Outcome, Outcome]:
    start = _initial_weights(job, data)
    return _ours(job, data), _stock(bench, job, data, start)


def _initial_weights(job: TrainJob, data: TokenFiles) -> Path:
    """Ours, after one update of next to nothing. Sockeye's own learn more slowly, which would flatter us."""
    still = job.training.model_copy(update={"learning_rate": 1e-12})
    folders = {"state": job.state.with_name("start-state"), "output": job.output.with_name("start")}
    job = job.model_copy(update={"training": still, "stopping": StoppingSettings(max_updates=1), **folders})
    get_engine("sockeye").train(job, lambda _: [data])
    return job.output / "model/params.best"


def _ours(job: TrainJob, data: TokenFiles) -> Outcome:
    clock = Clock()
    result = get_engine("sockeye").train(job, lambda _: [data], clock)
    times = clock.times[_WARM_UP_UPDATES - 1 :]
    rate = result.target_tokens / len(clock.times) * (len(times) - 1) / (times[-1] - times[0])
    return Outcome(rate, result.target_tokens, len(clock.times), job.output / "model")


def _caught_up(ours: Outcome, tokens: int, job: TrainJob, data: TokenFiles) -> Outcome:
    """Sockeye fills its last batches with repeats, so its epochs are longer. We go on, but not as far."""
    updates = ours.updates + max(0, tokens - ours.tokens) // job.training.batch_tokens
    further = {"stopping": StoppingSettings(max_updates=updates), "output": job.output.with_name("further")}
    result = get_engine("sockeye").train(job.model_copy(update=further), lambda _: [data])
    return Outcome(ours.rate, result.target_tokens, updates, job.output.with_name("further") / "model")


def _stock(bench: Bench, job: TrainJob, data: TokenFiles, start: Path) -> Outcome:
    model, training, output = job.model, job.training, job.output.with_name("stock")
    vocabulary, validation = job.output / "model/vocab.src.0.json", job.validation[0]
    device = ["--amp"] if os.environ.get("CUDA_VISIBLE_DEVICES") else ["--use-cpu"]
    _, log = run(
        *(sys.executable, "-P", Path(__file__).with_name("stock_training.py"), *device, "--quiet"),
        *("-s", data.source, "-t", data.target, "-vs", validation.source, "-vt", validation.target),
        *("--source-vocab", vocabulary, "--target-vocab", vocabulary, "--shared-vocab"),
        *("--params", start, "-o", output, "--decode-and-evaluate", 0),
        *("--max-seq-len", model.max_length, "--num-layers", model.encoder_layers),
        *("--transformer-model-size", model.size, "--transformer-attention-heads", model.heads),
        *("--transformer-feed-forward-num-hidden", model.feed_forward, "--batch-size", training.batch_tokens),
        *("--learning-rate-scheduler-type", "inv-sqrt-decay", "--learning-rate-warmup", training.warmup),
        *("--initial-learning-rate", training.learning_rate * math.sqrt(training.warmup)),
        *("--max-num-epochs", job.stopping.max_epochs, "--checkpoint-interval", 10**6),
        environment=bench.stock_environment(),
    )
    updates = [
        (float(at), int(tokens)) for at, tokens in re.findall(r"^update (\S+) (\d+)$", log, re.MULTILINE)
    ]
    seconds = updates[-1][0] - updates[_WARM_UP_UPDATES - 1][0]
    counts = [tokens for _, tokens in updates]
    return Outcome(sum(counts[_WARM_UP_UPDATES:]) / seconds, sum(counts), len(counts), output)


def _marian(bench: Bench, job: TrainJob, data: TokenFiles, updates: int) -> float:
    model, folder, dropout = job.model, job.output.parent, job.training.dropout
    tokens = ["</s>", "<unk>", *stored_lines(job.vocabularies.source)]
    vocabulary = folder / "marian.yml"
    write_lines(
        vocabulary, (f"{json.dumps(token, ensure_ascii=False)}: {i}" for i, token in enumerate(tokens))
    )
    _, log = run(
        *(PROGRAMS / "pymarian", "train", "--type", "transformer", "-m", folder / "marian.npz"),
        *("-t", *data, "-v", vocabulary, vocabulary, "--cpu-threads", bench.cores, "--tied-embeddings-all"),
        *("--enc-depth", model.encoder_layers, "--dec-depth", model.decoder_layers, "--dim-emb", model.size),
        *("--transformer-heads", model.heads, "--transformer-dim-ffn", model.feed_forward),
        *("--transformer-preprocess", "n", "--transformer-postprocess", "da"),
        *("--transformer-ffn-activation", "relu"),
        *("--transformer-postprocess-top", "n", "--transformer-dropout", dropout),
        *("--transformer-dropout-attention", dropout, "--transformer-dropout-ffn", dropout),
        *("--label-smoothing", job.training.label_smoothing, "--max-length", model.max_length + 1),
        *("--mini-batch-words", job.training.batch_tokens, "--mini-batch", 1000, "--maxi-batch", 100),
        *("--after", f"{updates}u", "--disp-freq", f"{_WARM_UP_UPDATES}u", "--disp-label-counts"),
    )
    reports = re.findall(r"Cost \S+ \* ([\d,]+) .*Time ([\d.]+)s", log)[1:]
    return sum(int(labels.replace(",", "")) for labels, _ in reports) / sum(float(s) for _, s in reports)


def perplexity(job: TrainJob, model: Path) -> float:
    """Both models go through one scorer, since Sockeye reports a label-smoothed figure."""
    scoring = ScoreJob(model=model, pairs=job.validation[0], output=job.output.with_name("scores"))
    get_engine("sockeye").score(scoring)
    lengths = _lengths(job.validation[0].target)
    return math.exp(sum((s or 0) * n for s, n in zip(scoring.results(), lengths, strict=True)) / sum(lengths))


def _operations_per_token(job: TrainJob, data: TokenFiles) -> float:
    """Six for each weight that a real token passes, forwards and backwards. Not attention's own."""
    size, feed_forward = job.model.size, 2 * job.model.size * job.model.feed_forward
    source = job.model.encoder_layers * (4 * size**2 + feed_forward) + job.model.decoder_layers * 2 * size**2
    vocabulary = sum(1 for _ in stored_lines(job.vocabularies.target))
    target = job.model.decoder_layers * (6 * size**2 + feed_forward) + vocabulary * size
    return 6 * (source * sum(_lengths(data.source)) / sum(_lengths(data.target)) + target)


def _lengths(file: Path) -> list[int]:
    return [len(line.split()) + 1 for line in stored_lines(file)]
