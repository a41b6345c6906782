"""Time and peak memory of each step at two corpus sizes. Run it as `python -m benchmarks.size`.

Each step runs in its own process on one core. The text is Tatoeba's short sentences, repeated with made-up
names, so as many pairs of news take longer. The filter's scores are random, since real scoring holds only one
shard, whatever the corpus.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from jhu_robust.corpus import CleaningSettings, read_pairs
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import CleanCorpus, corpus_step
from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.engines.settings import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.files import write_lines
from jhu_robust.filtering import PairScore, SelectionSettings
from jhu_robust.filtering.score_table import write_scores
from jhu_robust.filtering.steps import GatherScores, SelectPairs
from jhu_robust.languages import Pair
from jhu_robust.processes import NO_FORK_VARIABLE
from jhu_robust.text import TextSettings
from jhu_robust.text.steps import LearnSubwords, Segment, Tokenize
from jhu_robust.training.train import Train
from jhu_robust.workflow import Budget, Bundle, Context, Input, Step, Summary, Workflow

_PAIR = Pair("fr", "en")
_SHARD = 100_000


class RandomScores(Step):
    """Stands in for a shard's real scores: scoring holds one shard, whatever the size of the corpus."""

    kind = "random-scores"
    corpus: Input

    def run(self, context: Context) -> Summary:
        draw, pairs = random.Random(1), stored_pairs(self.corpus.path)
        with (context.output / "scores.bin").open("wb") as whole:
            while shard := list(islice(pairs, _SHARD)):
                write_scores(
                    context.scratch / "shard", shard, (PairScore(draw.random(), 1, 1) for _ in shard)
                )
                whole.write((context.scratch / "shard").read_bytes())
        return {}


def steps(table: Path) -> dict[str, Step]:
    read = corpus_step("text", CorpusSettings(file=table), _PAIR)
    clean = CleanCorpus("clean", _PAIR, read, (), CleaningSettings())
    drawn = RandomScores("draw", clean)
    scores = GatherScores("gather", clean, (drawn,))
    tokenized = Tokenize("tokenize", _PAIR, clean, "moses")
    bpe = LearnSubwords("learn BPE", _PAIR, (tokenized,), TextSettings(size=8000))
    pieces = TextSettings(size=8000, tokenizer="none", subwords="sentencepiece")
    unigram = LearnSubwords("learn SentencePiece", _PAIR, (clean,), pieces)
    segmented = Segment("apply BPE", bpe, tokenized, "bpe")
    valid = corpus_step("valid", CorpusSettings(file=table.with_name("valid.tsv")), _PAIR)
    model = ModelSettings(encoder_layers=2, decoder_layers=2, size=128, feed_forward=512, heads=4)
    settings = model, TrainingSettings(batch_tokens=1024), StoppingSettings(max_updates=5), None
    validation = (Segment("valid", bpe, valid, "bpe"),)
    return {
        "Reading": read,
        "Cleaning and de-duplicating": clean,
        "": drawn,
        "Gathering scores": scores,
        "Selecting": SelectPairs("select", clean, scores, SelectionSettings(keep=0.5)),
        "Moses": tokenized,
        "Learning BPE": bpe,
        "Applying BPE": segmented,
        "Learning SentencePiece": unigram,
        "Applying SentencePiece": Segment("apply SentencePiece", unigram, clean, "sentencepiece"),
        "Preparing, and 5 updates": Train("train", "sockeye", bpe, (segmented,), validation, *settings),
    }


def grown(pairs: list[tuple[str, str]], count: int) -> Iterator[str]:
    """A made-up name on both sides makes most pairs distinct, and lets the vocabulary grow."""
    draw = random.Random(1)
    syllables = [onset + vowel for onset in "bdgklmnprstv" for vowel in "aeiou"]
    for source, target in islice(cycle(pairs), count):
        number = int(10 ** draw.uniform(1, 6))
        name = "".join(syllables[number // 60**place % 60] for place in range(len(str(number)) // 2 + 1))
        yield f"{name.title()} : {source}\t{name.title()}: {target}"


def measure(folder: Path, row: str) -> None:
    """In a process of its own, so that the peak is this step's."""
    sys.path.append(str(Path(__file__).parents[1]))  # for the worker that runs RandomScores
    os.environ[NO_FORK_VARIABLE] = "1"  # a forked step would not count among this process's children
    target = Bundle.requiring(steps(folder / "corpus.tsv")[row])
    Workflow({Path(): target}, folder, "run").run(Budget(cores=1, gpus=0))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(f"{used.ru_utime + used.ru_stime:.0f} s, {used.ru_maxrss / 1024:,.0f} MB"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("JHU_ROBUST_DATA"))
    parser.add_argument("--pairs", type=int, nargs="+", default=[400_000, 4_000_000])
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("Tatoeba is needed: give --data, or set JHU_ROBUST_DATA")
    pairs = list(read_pairs([arguments.data / "tatoeba/en-fr.tsv.gz"], _PAIR, columns=(2, 1)))
    random.Random(1).shuffle(pairs)
    script = "import sys, pathlib, benchmarks.size as s; s.measure(pathlib.Path(sys.argv[1]), sys.argv[2])"
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(count)) for count in arguments.pairs]
        for folder, count in zip(folders, arguments.pairs, strict=True):
            write_lines(folder / "corpus.tsv", grown(pairs, count))
            write_lines(folder / "valid.tsv", grown(pairs, 100))
        print("| step |", *(f"{count:,} pairs |" for count in arguments.pairs))
        for row in steps(folders[0] / "corpus.tsv"):
            cells = [
                json.loads(subprocess.check_output([sys.executable, "-c", script, f, row])) for f in folders
            ]
            if row:
                print(f"| {row} |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
