"""The steps that apply Moses and BPE, against `sacremoses | subword-nmt apply-bpe`."""

import shlex
import sys
import time
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import median

import regex

from benchmarks.speed.bench import PROGRAMS, Bench, Row
from jhu_robust.corpus import read_pairs
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.corpus.steps import corpus_step
from jhu_robust.corpus.stored import SIDES, store_pairs
from jhu_robust.files import stored_lines
from jhu_robust.languages import Pair
from jhu_robust.text import TextSettings
from jhu_robust.text.steps import LearnSubwords, Segment, Tokenize
from jhu_robust.workflow import Budget, File, Workflow

_PAIR = Pair("fr", "en")
_PAIRS = 100_000


def moses_and_bpe(bench: Bench) -> Iterator[Row]:
    folder = bench.scratch("preprocessing")
    news = [bench.data / f"news/fr-en/newstest2013.{language}.gz" for language in _PAIR]
    tatoeba = read_pairs([bench.data / "tatoeba/en-fr.tsv.gz"], _PAIR, columns=(2, 1))
    # sacremoses has no counterpart of the Moses script that turns non-printing characters into spaces.
    blank = regex.compile(r"\p{C}").sub
    pairs = islice(chain(read_pairs(news, _PAIR), tatoeba), _PAIRS)
    lines = 2 * store_pairs(folder, ((blank(" ", source), blank(" ", target)) for source, target in pairs))

    corpus = corpus_step("text", CorpusSettings(source=folder / SIDES[0], target=folder / SIDES[1]), _PAIR)
    tokenized = Tokenize("tokenize", _PAIR, corpus, "moses")
    learned = LearnSubwords("learn", _PAIR, (tokenized,), TextSettings(size=8000))
    Workflow({Path("text"): learned}, folder, "learned").run()
    text = folder / "learned/text"

    def ours() -> float:
        segment = Segment("segment", File(text), tokenized, "bpe")
        workflow = Workflow({folder / "ours": segment}, bench.scratch("preprocessing-work"), "timed")
        started = time.perf_counter()
        workflow.run(Budget(cores=bench.cores))
        return time.perf_counter() - started

    def quoted(*words: object) -> str:
        return shlex.join(map(str, words))

    def pipeline(language: str, side: str) -> str:
        moses = quoted(sys.executable, "-P", Path(__file__).with_name("stock_moses.py"), language)
        bpe = quoted(PROGRAMS / "subword-nmt", "apply-bpe", "-c", text / "shared.bpe")
        return f"{moses} < {quoted(folder / side)} | {bpe} > {quoted(folder / language)}"

    script = " && ".join(map(pipeline, _PAIR, SIDES))
    peer, seconds = bench.seconds("sh", "-c", script), median(ours() for _ in range(bench.repeats))
    different = sum(
        theirs != own
        for language, side in zip(_PAIR, SIDES, strict=True)
        for theirs, own in zip(
            stored_lines(folder / language), stored_lines(folder / "ours" / side), strict=True
        )
    )
    quality = f"{different} lines differ" if different else "identical output"
    yield Row(f"Moses + BPE, {lines:,} lines", f"{peer:.1f} s", f"{seconds:.1f} s", peer / seconds, quality)
