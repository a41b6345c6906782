"""How well each metric agrees with the human MQM ratings of WMT23's English-German systems.

python -m benchmarks.metric_agreement FOLDER [METRIC...], where FOLDER has mt-metrics-eval's layout.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import correlation, fmean

from jhu_robust.corpus import read_lines
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.registry import METRICS
from jhu_robust.metrics.scoring import Evaluation

_OURS = ("bleu", "chrf", "chrf++", "ter", "bertscore")
_PUBLISHED = {"COMET (published)": "COMET-refA", "CometKiwi (published)": "CometKiwi-src"}

Scores = Mapping[str, Sequence[float | None]]


def read_scores(folder: Path, name: str) -> Scores:
    """Each system's scores in order. A segment that was not rated has None."""
    scores = defaultdict(list)
    for system, score in map(str.split, read_lines(next(folder.glob(f"{name}.score*")))):
        scores[system].append(None if score == "None" else float(score))
    return scores


def agreements(metric: Scores, human: Scores, systems: Iterable[str]) -> list[float]:
    """For each two systems that the humans tell apart on an item, whether the metric orders them alike."""
    found = []
    for one, other in combinations(systems, 2):
        for a, b, human_a, human_b in zip(metric[one], metric[other], human[one], human[other], strict=True):
            if (
                a is not None
                and b is not None
                and human_a is not None
                and human_b is not None
                and human_a != human_b
            ):
                found.append(0.5 if a == b else float((a > b) == (human_a > human_b)))
    return found


def main(folder: Path, metrics: Sequence[str]) -> None:
    files = (
        file for file in sorted(folder.glob("system-outputs/en-de/*")) if not file.name.startswith("ref")
    )
    outputs = {file.name.partition(".txt")[0]: list(read_lines(file)) for file in files}
    references, sources = (
        list(read_lines(folder / f)) for f in ("references/en-de.refA.txt", "sources/en-de.txt")
    )
    human = [read_scores(folder / "human-scores", f"en-de.mqm.{level}") for level in ("sys", "seg")]

    def show(label: str, by_system: Scores, by_segment: Scores) -> None:
        pairs = agreements(by_system, human[0], outputs)
        pearson = correlation(*([each[name][0] or 0.0 for name in outputs] for each in (by_system, human[0])))
        segments = fmean(agreements(by_segment, human[1], outputs))
        print(
            label,
            f"{sum(pairs):g} of {len(pairs)}",
            f"{pearson:.3f}",
            f"{segments:.1%}",
            sep="\t",
            flush=True,
        )

    print("metric", "pairs of systems", "Pearson", "pairs of segments", sep="\t")
    for label, name in _PUBLISHED.items():
        show(
            label,
            *(read_scores(folder / "metric-scores/en-de", f"{name}.{level}") for level in ("sys", "seg")),
        )
    setup = MetricSetup(references, ScoringSettings(tokenize="13a"), sources=sources)
    for name in metrics:
        evaluation, sign = Evaluation(outputs, setup, [name]), 1 if METRICS[name].higher_is_better else -1
        by_system = {system: [sign * value] for system, value in evaluation.values(name).items()}
        by_segment = {
            system: [sign * each for each in evaluation.segment_scores(name, system)] for system in outputs
        }
        show(METRICS[name].label, by_system, by_segment)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or _OURS)
