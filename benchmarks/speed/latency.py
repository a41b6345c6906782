"""A loaded system against CTranslate2 called directly, and a fast pipe against a file."""

import time
from collections.abc import Iterator
from itertools import islice
from shlex import join
from statistics import median

import ctranslate2

from benchmarks.speed.bench import PROGRAMS, Bench, Row
from jhu_robust.corpus import read_segments
from jhu_robust.engines.ctranslate2 import read_limits
from jhu_robust.engines.streaming import BEGIN, PAD, output_limit
from jhu_robust.files import stored_lines, write_lines
from jhu_robust.system import System
from jhu_robust.system.description import EXPORTED

_LINES = 200
_MOST_WORDS = 12


def one_line(bench: Bench) -> Iterator[Row]:
    """The two take turns on each line. CTranslate2 is handed tokens, so only we pay for text processing."""
    with System(bench.system("general")) as system:
        direct = ctranslate2.Translator(
            str(system.folder / EXPORTED), compute_type="float32", intra_threads=1
        )
        decoding, (_, ratio) = system.description.decoding, read_limits(system.folder / EXPORTED)
        short = (line for line in dict.fromkeys(_sources(bench, system)) if len(line.split()) <= _MOST_WORDS)
        system.load()
        theirs, ours, equal = [], [], 0
        for line in islice((line for line in short if len(system.pieces(line)) == 1), _LINES):
            # Asking for its pieces has put this line into the encoder's cache, so it is timed with a space.
            (tokens,) = system.pieces(line)
            started = time.perf_counter()
            (result,) = direct.translate_batch(
                [tokens],
                beam_size=decoding.beam,
                length_penalty=decoding.length_penalty,
                max_decoding_length=output_limit(len(tokens) + 1, ratio) - 1,
                disable_unk=True,
                suppress_sequences=[[PAD], [BEGIN]],
            )
            middle = time.perf_counter()
            (translation,) = system.translate([f"{line} "])
            ours.append(time.perf_counter() - middle)
            theirs.append(middle - started)
            equal += translation == system.text.target.decode(result.hypotheses[0])
    peer, own = (1000 * median(seconds) for seconds in (theirs, ours))
    work, same = "one short line, loaded system, against CTranslate2", f"{equal} of {len(ours)} lines equal"
    yield Row(work, f"{peer:.1f} ms", f"{own:.1f} ms", peer / own, same)


def pipe(bench: Bench) -> Iterator[Row]:
    system, folder = System(bench.system("general")), bench.scratch("pipe")
    count = write_lines(folder / "raw", _sources(bench, system))
    command = join(map(str, (PROGRAMS / "jhu-robust", "translate", system.folder)))
    from_file, from_pipe = (
        bench.seconds("sh", "-c", f"cd {join([str(folder)])} && {script}")
        for script in (f"{command} -i raw -o filed", f"cat raw | {command} > piped")
    )
    equal = sum(map(str.__eq__, stored_lines(folder / "filed"), stored_lines(folder / "piped")))
    work, same = f"decoding {count:,} lines from a pipe, against our own file", f"{equal:,} lines equal"
    yield Row(work, f"{from_file:.1f} s", f"{from_pipe:.1f} s", from_file / from_pipe, same)


def _sources(bench: Bench, system: System) -> Iterator[str]:
    return read_segments(bench.data / "mtnt-fr/test.fr-en.tsv", system.pair, "source")
