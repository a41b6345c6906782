"""Prints the table of docs/results.md. Run it on an idle machine."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.speed import decoding, latency, preprocessing, pretrained, training
from benchmarks.speed.bench import PROGRAMS, Bench, Row
from jhu_robust.workflow.budget import available_cores


def start_up(bench: Bench) -> Iterator[Row]:
    yield Row("`jhu-robust --help`", "", f"{bench.seconds(PROGRAMS / 'jhu-robust', '--help'):.2f} s", None)


PARTS = {
    "decoding": decoding.small,
    "one-line": latency.one_line,
    "pipe": latency.pipe,
    "ensemble": decoding.ensemble,
    "decoding-base": decoding.base,
    "pretrained": pretrained.t5_small,
    "training": training.small,
    "training-base": training.base,
    "preprocessing": preprocessing.moses_and_bpe,
    "start-up": start_up,
}

parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("--data", type=Path, default=os.environ.get("JHU_ROBUST_DATA"))
parser.add_argument("--work", type=Path, default=user_cache_path("jhu-robust") / "bench")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument(
    "--repeats", type=int, default=3, help="of the commands that take seconds; the median counts"
)
arguments = parser.parse_args()
if arguments.data is None:
    parser.error("the real corpora are needed: give DATA=, or set JHU_ROBUST_DATA")

os.environ["CUDA_VISIBLE_DEVICES"] = ""
settings = Bench(arguments.data.absolute(), arguments.work.absolute(), available_cores(), arguments.repeats)
print("| work | peer | ours | speed-up | quality, peer / ours |\n|---|---|---|---|---|")
for part in arguments.only:
    for row in PARTS[part](settings):
        print(row, flush=True)
