"""How fast a student translates, beside its teacher in stock Sockeye and in our own decoder.

python -m benchmarks.student DATA TEACHER STUDENT     the last two are folders of fr-en systems

Stock Sockeye is handed tokens, so ours is timed both as a whole command and on tokens alone. Each figure
is the median of three runs on one thread, and includes starting the process and loading the model.
"""

import argparse
import tempfile
import timeit
from pathlib import Path
from statistics import median

from benchmarks.speed.bench import PROGRAMS, Bench
from benchmarks.speed.decoding import with_stock_sockeye
from jhu_robust.corpus import read_pairs
from jhu_robust.engines import TranslateJob, get_engine
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.metrics import ScoringSettings, corpus_bleu
from jhu_robust.system import System
from jhu_robust.system.description import EXPORTED


def compare(bench: Bench, teacher: System, student: System) -> None:
    sources, references = zip(*read_pairs([bench.data / "mtnt-fr/test.fr-en.tsv"], teacher.pair), strict=True)
    raw, translated = bench.work / "raw", bench.work / "translated"
    write_lines(raw, sources)
    print(f"the teacher in stock Sockeye: {with_stock_sockeye(bench, teacher, sources, bench.work)[0]:.1f} s")
    for label, system, beam, int8 in (
        ("the teacher", teacher, 5, False),
        ("the teacher, greedy in int8", teacher, 1, True),
        ("the student, greedy in int8", student, 1, True),
    ):
        flags = ("--beam", beam, *["--int8"] * int8)
        files = ("-i", raw, "-o", translated, "--threads", bench.cores)
        seconds = bench.seconds(PROGRAMS / "jhu-robust", "translate", system.folder, *files, *flags)
        bleu = corpus_bleu(list(stored_lines(translated)), references, ScoringSettings())
        alone = _seconds_on_tokens(bench, system, sources, beam, int8)
        print(f"{label}: {seconds:.1f} s, on tokens alone {alone:.2f} s, BLEU {bleu:.1f}")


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
    return median(
        timeit.repeat(lambda: get_engine("ctranslate2").translate(job), number=1, repeat=bench.repeats)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "teacher", "student":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(
            Bench(options.data, Path(scratch), cores=1, repeats=3),
            System(options.teacher),
            System(options.student),
        )
