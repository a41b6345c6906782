"""A card's conditions under further metrics, with intervals and paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from jhu_robust.metrics import Evaluation, MetricSetup
from jhu_robust.metrics.evaluation import Resampled
from jhu_robust.metrics.registry import metric_info
from jhu_robust.results.card import CardMetric, ResampledScore


class Outputs(NamedTuple):
    """The translations of a text with noise, and of the same text without."""

    noisy: Sequence[str]
    references: Sequence[str]
    usual: Sequence[str]
    usual_references: Sequence[str]
    usual_sources: Sequence[str]
    """A metric that reads the source is given this one, since the noise is no part of what it says."""


def condition_scores(
    outputs: Outputs, metrics: Sequence[str], setup: MetricSetup, ignores_case: bool
) -> dict[str, ResampledScore]:
    def evaluate(texts: Sequence[str], references: Sequence[str]) -> Evaluation:
        if ignores_case:
            texts, references = ([text.casefold() for text in each] for each in (texts, references))
        return Evaluation(
            {"": texts}, replace(setup, references=references, sources=outputs.usual_sources), metrics
        )

    noisy, usual = (
        evaluate(outputs.noisy, outputs.references),
        evaluate(outputs.usual, outputs.usual_references),
    )
    scores: dict[str, ResampledScore] = {}
    for name, summary in noisy.scores()[""].metrics.items():
        own, without_noise = noisy.resampled(name)[""], usual.resampled(name)[""]
        scores[name] = {
            "value": own.score,
            "interval": list(own.interval),
            "signature": summary.signature,
            "usual": without_noise.score,
            "p_against_usual": own.p_against(without_noise),
            "resamples": own.resamples,
        }
    return scores


def compared_metrics(by_system: Mapping[str, Mapping[str, Mapping[str, ResampledScore]]]) -> list[CardMetric]:
    """`by_system` has each system's scores by condition and metric. Each is tested against the first."""
    first = next(iter(by_system.values()))

    def resampled(score: ResampledScore) -> Resampled:
        return Resampled(score["value"], score["resamples"])

    return [
        {
            "metric": metric_info(name),
            "signature": any_score["signature"],
            "scores": [
                {
                    "system": system,
                    "condition": condition,
                    "value": scores[name]["value"],
                    "interval": scores[name]["interval"],
                    "usual": scores[name]["usual"],
                    "p_against_usual": scores[name]["p_against_usual"],
                    "p_against_first": None
                    if own is first
                    else resampled(scores[name]).p_against(resampled(first[condition][name])),
                }
                for system, own in by_system.items()
                for condition, scores in own.items()
            ],
        }
        for name, any_score in next(iter(first.values())).items()
    ]
