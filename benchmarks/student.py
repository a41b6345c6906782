"""How fast a student translates, beside its teacher in stock Sockeye and in our own decoder.

python -m benchmarks.student DATA TEACHER STUDENT     the last two are folders of fr-en systems

Each figure is the time of a whole command on one thread.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed.bench import PROGRAMS, Bench
from benchmarks.speed.decoding import with_stock_sockeye
from jhu_robust.corpus import read_pairs
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.metrics import ScoringSettings, corpus_bleu
from jhu_robust.system import System


def compare(bench: Bench, teacher: System, student: System) -> None:
    sources, references = zip(*read_pairs([bench.data / "mtnt-fr/test.fr-en.tsv"], teacher.pair), strict=True)
    raw, translated = bench.work / "raw", bench.work / "translated"
    write_lines(raw, sources)
    print(f"the teacher in stock Sockeye: {with_stock_sockeye(bench, teacher, sources, bench.work)[0]:.1f} s")
    for label, system, flags in (
        ("the teacher", teacher, ()),
        ("the teacher, greedy in int8", teacher, ("--beam", 1, "--int8")),
        ("the student", student, ()),
    ):
        files = ("-i", raw, "-o", translated, "--threads", bench.cores)
        seconds = bench.seconds(PROGRAMS / "jhu-robust", "translate", system.folder, *files, *flags)
        bleu = corpus_bleu(list(stored_lines(translated)), references, ScoringSettings())
        print(f"{label}: {seconds:.1f} s, BLEU {bleu:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "teacher", "student":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(
            Bench(options.data, Path(scratch), cores=1, repeats=1),
            System(options.teacher),
            System(options.student),
        )
