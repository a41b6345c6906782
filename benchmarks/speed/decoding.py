"""`jhu-robust translate` against `sockeye-translate --batch-size 32`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.speed import training
from benchmarks.speed.bench import PROGRAMS, Bench, Row
from jhu_robust.corpus import read_pairs
from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import ExportJob
from jhu_robust.engines.settings import DecodingSettings, StoppingSettings
from jhu_robust.files import link_or_copy, stored_lines, write_lines
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import corpus_bleu
from jhu_robust.system import System
from jhu_robust.system.description import EXPORTED, TEXT, Description, model_folder
from jhu_robust.text.stages.sentences import join_pieces

_PRECISIONS = {"float32": [], "int8": ["--int8"]}


def small(bench: Bench) -> Iterator[Row]:
    return _compare(bench, "small model", System(bench.system("general")), _PRECISIONS)


def ensemble(bench: Bench) -> Iterator[Row]:
    return _compare(replace(bench, repeats=1), "ensemble of 4", System(bench.system("four")), {"float32": []})


def base(bench: Bench) -> Iterator[Row]:
    """Speed alone. After one update the model runs on to each decoder's limit on output length."""
    folder, text = bench.scratch("base-system"), bench.system("general") / TEXT
    job, data = training.prepare(bench, training.BASE, pairs=2000)
    engine = get_engine("sockeye")
    engine.train(job.model_copy(update={"stopping": StoppingSettings(max_updates=1)}), lambda _: [data])
    engine.export(ExportJob(model=job.output / "model", output=folder / EXPORTED))
    link_or_copy(job.output / "model", folder / model_folder(0))
    link_or_copy(text, folder / TEXT)
    decoding = DecodingSettings(split_above=30)
    Description(name="base", engine=engine.name, models=(job.model,), decoding=decoding, exported=True).write(
        folder
    )
    return _compare(replace(bench, repeats=1), "Transformer-base", System(folder), _PRECISIONS, lines=150)


def _compare(
    bench: Bench, label: str, system: System, precisions: dict[str, list[str]], lines: int | None = None
) -> Iterator[Row]:
    folder = bench.scratch("decoding")
    pairs = islice(read_pairs([bench.data / "mtnt-fr/test.fr-en.tsv"], system.pair), lines)
    sources, references = zip(*pairs, strict=True)
    write_lines(folder / "raw", sources)

    def bleu(translations: list[str]) -> float:
        return corpus_bleu(translations, references, ScoringSettings())

    stock_seconds, stock = with_stock_sockeye(bench, system, sources, folder)
    for precision, flags in precisions.items():
        files = ["-i", folder / "raw", "-o", folder / "ours"]
        seconds = bench.seconds(
            PROGRAMS / "jhu-robust", "translate", system.folder, *files, "--beam", 5, *flags
        )
        ours = list(stored_lines(folder / "ours"))
        quality = f"BLEU {bleu(stock):.2f} / {bleu(ours):.2f}"
        if lines:
            quality = f"untrained; {sum(map(len, stock)):,} / {sum(map(len, ours)):,} characters written"
        work = f"decoding {len(sources):,} lines, {label}, {precision}"
        yield Row(work, f"{stock_seconds:.1f} s", f"{seconds:.1f} s", stock_seconds / seconds, quality)


def with_stock_sockeye(
    bench: Bench, system: System, sources: tuple[str, ...], folder: Path
) -> tuple[float, list[str]]:
    """Sockeye is handed the very pieces that we decode, and is not charged for text processing."""
    pieces = [system.pieces(line) for line in sources]
    write_lines(folder / "tokens", (" ".join(tokens) for line in pieces for tokens in line))
    models = [system.folder / model_folder(index) for index in range(len(system.description.models))]
    seconds = bench.seconds(
        *(sys.executable, "-m", "sockeye.translate", "--use-cpu", "--batch-size", 32, "--beam-size", 5),
        *("--length-penalty-alpha", system.description.decoding.length_penalty),
        *("--models", *models, "--input", folder / "tokens", "--output", folder / "stock"),
        environment=bench.stock_environment(),
    )
    decoded = (system.text.target.decode(line.split()) for line in stored_lines(folder / "stock"))
    return seconds, [join_pieces(list(islice(decoded, len(line))), system.pair.target) for line in pieces]
