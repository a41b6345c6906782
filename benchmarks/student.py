"""How fast students translate, beside their teacher in stock Sockeye and in our own decoder.

python -m benchmarks.student DATA TEACHER [STUDENT...]     all but the first are folders of fr-en systems

Stock Sockeye is handed tokens, so ours is timed both as a whole command and on tokens alone. Each figure
is a median on one thread, and includes starting the process and loading the model. The systems take turns,
so that a machine whose speed drifts favours none of them.
"""

import argparse
import tempfile
import timeit
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.speed.bench import PROGRAMS, Bench
from benchmarks.speed.decoding import with_stock_sockeye
from jhu_robust.corpus import read_pairs
from jhu_robust.engines import get_engine
from jhu_robust.engines.jobs import TranslateJob
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import corpus_bleu
from jhu_robust.system import System
from jhu_robust.system.description import EXPORTED


def compare(bench: Bench, teacher: System, students: list[System], rounds: int) -> None:
    sources, references = zip(*read_pairs([bench.data / "mtnt-fr/test.fr-en.tsv"], teacher.pair), strict=True)
    raw, translated = bench.work / "raw", bench.work / "translated"
    write_lines(raw, sources)
    rows = {
        "the teacher": (teacher, 5, False),
        "the teacher, greedy in int8": (teacher, 1, True),
        **{f"{each.folder.name}, greedy in int8": (each, 1, True) for each in students},
    }
    stock, whole, alone, bleu = [], defaultdict(list), defaultdict(list), {}
    for _ in range(rounds):
        stock.append(with_stock_sockeye(bench, teacher, sources, bench.work)[0])
        for label, (system, beam, int8) in rows.items():
            flags = (
                "-i",
                raw,
                "-o",
                translated,
                "--threads",
                bench.cores,
                "--beam",
                beam,
                *["--int8"] * int8,
            )
            whole[label].append(bench.seconds(PROGRAMS / "jhu-robust", "translate", system.folder, *flags))
            alone[label].append(_seconds_on_tokens(bench, system, sources, beam, int8))
            bleu[label] = corpus_bleu(list(stored_lines(translated)), references, ScoringSettings())
    print(f"the teacher in stock Sockeye: {_summary(stock)}")
    for label in rows:
        times = f"{_summary(whole[label])}, on tokens alone {_summary(alone[label])}"
        print(f"{label}: {times}, BLEU {bleu[label]:.1f}")


def _summary(seconds: list[float]) -> str:
    return f"{median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def _seconds_on_tokens(
    bench: Bench, system: System, sources: tuple[str, ...], beam: int, int8: bool
) -> float:
    write_lines(
        bench.work / "tokens", (" ".join(tokens) for line in sources for tokens in system.pieces(line))
    )
    job = TranslateJob(
        models=(system.folder / EXPORTED,),
        source=bench.work / "tokens",
        output=bench.work / "decoded",
        decoding=system.description.decoding.model_copy(update={"beam": beam}),
        int8=int8,
        threads=bench.cores,
    )
    return timeit.timeit(lambda: get_engine("ctranslate2").translate(job), number=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "teacher":
        parser.add_argument(name, type=Path)
    parser.add_argument("students", type=Path, nargs="*")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(
            Bench(options.data, Path(scratch), cores=1, repeats=1),
            System(options.teacher),
            list(map(System, options.students)),
            options.rounds,
        )
