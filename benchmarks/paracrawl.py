"""How well the filter tells valid crawled pairs from misaligned and wrong-language ones.

python -m benchmarks.paracrawl LABELLED.tsv FORWARD REVERSE, with an fr-en and an en-fr system.
"""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from jhu_robust.corpus import read_lines
from jhu_robust.filtering import PassSettings, score_pairs
from jhu_robust.system import System

_SHIPPED_SCORES = ("hunalign", "zipporah", "bicleaner")
_FAULTS = {"A or L": ("A", "L"), "A": ("A",), "L": ("L",)}


def area_under_curve(good: Sequence[float], bad: Sequence[float]) -> float:
    """The chance that a good pair scores above a bad one. A tie counts half."""
    ordered = sorted(bad)
    return fmean(bisect_left(ordered, score) + bisect_right(ordered, score) for score in good) / (
        2 * len(bad)
    )


def main(labelled: str, forward: str, reverse: str) -> None:
    rows = [line.split("\t") for line in read_lines(Path(labelled))]
    pairs, labels = [(row[1], row[0]) for row in rows], [row[5] for row in rows]
    scores = {name: [float(row[column]) for row in rows] for column, name in enumerate(_SHIPPED_SCORES, 2)}
    for name, passes in (
        ("dual cross-entropy", PassSettings(language_id=False, copy_detection=False, encoding_check=False)),
        ("with language and copy detection", PassSettings(encoding_check=False)),
        ("with the encoding check too", PassSettings()),
    ):
        scores[name] = [each.score for each in score_pairs(pairs, System(forward), System(reverse), passes)]
    print("score", *(f"V against {faults}" for faults in _FAULTS), sep="\t")
    for name, values in scores.items():
        good, *bad = (
            [value for value, label in zip(values, labels, strict=True) if label in wanted]
            for wanted in (("V",), *_FAULTS.values())
        )
        print(name, *(f"{area_under_curve(good, each):.3f}" for each in bad), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
