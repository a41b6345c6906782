"""Measures minimum Bayes risk over samples against beam search on MTNT.

python -m benchmarks.samples --data DATA [--system SYSTEM --pair PAIR] [--every N] [--test]
    [--sampling TEMPERATURE,EPSILON ...] [--pools FILE]

Without --test it reads the validation lines of up to 120 words. --pools keeps the last samples, for
benchmarks.choosing.
"""

import argparse
import json
import resource
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from jhu_robust.corpus import read_pairs
from jhu_robust.engines.settings import Sampling
from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.bootstrap import confidence_interval
from jhu_robust.metrics.scoring import Evaluation
from jhu_robust.system import System, combination
from jhu_robust.system.minimum_risk import minimum_bayes_risk

_MOST_WORDS = 120
_METRICS = ("chrf", "bleu")


def processor_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def translated(name: str, pair: Pair, sources: Sequence[str], **options: Any) -> tuple[list[str], float]:
    """Gives the translations and their processor time on one thread, with the loading of the model."""
    started = processor_seconds()
    with System(name, threads=1, pair=pair, **options) as system:
        translations = list(system.translate(sources))
    return translations, processor_seconds() - started


def row(label: str, ours: list[str], beam: list[str], references: Sequence[str], seconds: float) -> str:
    """Each score has its gain over the beam search, with the paired 95% interval."""
    evaluation = Evaluation(
        {"ours": ours, "beam": beam}, MetricSetup(references, ScoringSettings()), _METRICS
    )
    cells = []
    for metric in _METRICS:
        values, resamples = evaluation.values(metric), evaluation.resamples(metric)
        low, high = confidence_interval(list(map(float.__sub__, resamples["ours"], resamples["beam"])))
        gain = f" ({values['ours'] - values['beam']:+.2f}, {low:+.2f} to {high:+.2f})"
        cells.append(f"{values['ours']:.2f}{gain * (ours is not beam)}")
    return f"| {label} | {' | '.join(cells)} | {seconds:.0f} s |"


def main() -> None:
    usual = Sampling()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--system", default="hf:google-t5/t5-small")
    parser.add_argument("--pair", type=Pair.parse, default="en-fr")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--sampling", nargs="+", default=[f"{usual.temperature},{usual.epsilon}"])
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--pools", type=Path)
    options = parser.parse_args()
    folder = options.data / ("mtnt-ja" if "ja" in options.pair else "mtnt-fr")
    pairs = read_pairs([folder / f"{'test' if options.test else 'valid'}.{options.pair}.tsv"], options.pair)
    kept = [each for each in pairs if options.test or len(each[0].split()) <= _MOST_WORDS]
    sources, references = zip(*kept[:: options.every], strict=True)

    print(f"| {len(sources)} lines | chrF | BLEU | processor time |\n|---|---|---|---|")
    beam, seconds = translated(options.system, options.pair, sources)
    print(row("beam search", beam, beam, references, seconds), flush=True)
    for sampling in options.sampling:
        settings = dict(zip(("temperature", "epsilon"), sampling.split(","), strict=True))
        with mock.patch.object(combination, "minimum_bayes_risk", wraps=minimum_bayes_risk) as choosing:
            ours, seconds = translated(
                options.system, options.pair, sources, samples=combination.SAMPLES, settings=settings
            )
        label = "temperature {temperature}, epsilon {epsilon}".format(**settings)
        print(row(label, ours, beam, references, seconds), flush=True)
    if options.pools:
        write_lines(options.pools, (json.dumps(call.args[0]) for call in choosing.call_args_list))


if __name__ == "__main__":
    main()
