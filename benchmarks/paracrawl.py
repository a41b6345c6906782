"""How well the filter tells valid crawled pairs from misaligned and wrong-language ones, and how fast.

python -m benchmarks.paracrawl LABELLED.tsv [--systems FORWARD REVERSE] [--speed]

Settings are chosen on the odd lines, which --choosing scores. The figures are those of the even lines.
"""

import argparse
import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from jhu_robust.corpus import read_lines
from jhu_robust.engines.jobs import Judged, JudgeJob
from jhu_robust.engines.pretrained import PretrainedEngine
from jhu_robust.filtering import EncoderSettings, PairScore, PairScorerSetup, PassSettings
from jhu_robust.filtering.dual_cross_entropy import DualCrossEntropy
from jhu_robust.filtering.embedding import Embedding, EmbeddingAndDualCrossEntropy, encoder_model
from jhu_robust.filtering.numbers import numbers_differ
from jhu_robust.filtering.scoring import score_with
from jhu_robust.languages import Pair
from jhu_robust.system import System
from jhu_robust.workflow.budget import available_cores

_SHIPPED_SCORES = ("hunalign", "zipporah", "bicleaner")
_FAULTS = {"A or L": ("A", "L"), "A": ("A",), "L": ("L",)}
_NO_PASSES = PassSettings(language_id=False, copy_detection=False, encoding_check=False, same_numbers=False)

Pairs = list[tuple[str, str]]


def area_under_curve(good: Sequence[float], bad: Sequence[float]) -> float:
    """The chance that a good pair scores above a bad one. A tie counts half."""
    ordered = sorted(bad)
    return fmean(bisect_left(ordered, score) + bisect_right(ordered, score) for score in good) / (
        2 * len(bad)
    )


def quality(rows: list[list[str]], pairs: Pairs, systems: list[System]) -> None:
    def show(name: str, values: Sequence[float]) -> None:
        good, *bad = (
            [value for value, row in zip(values, rows, strict=True) if row[5] in wanted]
            for wanted in (("V",), *_FAULTS.values())
        )
        print(name, *(f"{area_under_curve(good, each):.3f}" for each in bad), sep="\t", flush=True)

    def values(scores: list[PairScore]) -> list[float]:
        return [each.score for each in scores]

    print("score", *(f"V against {faults}" for faults in _FAULTS), sep="\t")
    for column, name in enumerate(_SHIPPED_SCORES, 2):
        show(name, [float(row[column]) for row in rows])
    setup = PairScorerSetup(Pair("fr", "en"), systems, available_cores(), numbers_agree=True)
    plain = PairScorerSetup(setup.pair, threads=setup.threads, encoder=EncoderSettings(number_check=False))
    show("cosine alone", values(score_with(Embedding(plain), pairs, _NO_PASSES, None)))
    for scorer in [Embedding, *([DualCrossEntropy, EmbeddingAndDualCrossEntropy] if systems else [])]:
        show(scorer.__name__, values(score_with(scorer(setup), pairs, PassSettings(), None)))
    for label in "V", "A":
        own = [pair for pair, row in zip(pairs, rows, strict=True) if row[5] == label]
        print(
            f"{label}: the numbers differ in {sum(numbers_differ(*p, setup.pair) for p in own)} of {len(own)}"
        )


def speed(pairs: Pairs) -> None:
    """Both embed every sentence, with their model loaded and warm, on all cores."""
    import torch
    from sentence_transformers import SentenceTransformer

    folder, threads = encoder_model(EncoderSettings()).fetched(), available_cores()
    torch.set_num_threads(threads)
    theirs, texts = SentenceTransformer(str(folder), device="cpu"), [text for pair in pairs for text in pair]
    segments = [Judged(*pair, "") for pair in pairs]
    job = JudgeJob(model=folder, segments=segments, int8=True, threads=threads)
    with PretrainedEngine().open_session(threads) as session:
        session.request("similarity", job.model_copy(update={"segments": segments[:16]}))
        theirs.encode(texts[:32])
        start = time.perf_counter()
        ours = [cosine for cosine, _ in session.request("similarity", job)]
        middle = time.perf_counter()
        vectors = theirs.encode(texts, normalize_embeddings=True)
        end = time.perf_counter()
    error = fmean(
        abs(own - float(a @ b)) for own, a, b in zip(ours, vectors[::2], vectors[1::2], strict=True)
    )
    print(f"pairs a second on {threads} cores: ours {len(pairs) / (middle - start):.1f}", end=", ")
    print(f"encode {len(pairs) / (end - middle):.1f}; {(end - middle) / (middle - start):.2f} times as fast")
    print(f"mean difference of the cosines: {error:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--systems", nargs=2, default=[], help="an fr-en and an en-fr system")
    parser.add_argument("--choosing", action="store_true")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    rows = [line.split("\t") for line in read_lines(options.labelled)][0 if options.choosing else 1 :: 2]
    pairs = [(row[1], row[0]) for row in rows]
    if options.speed:
        speed(pairs)
    else:
        quality(rows, pairs, list(map(System, options.systems)))


if __name__ == "__main__":
    main()
