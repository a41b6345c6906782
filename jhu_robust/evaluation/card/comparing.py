"""Sets the cards of several systems side by side."""

from collections.abc import Mapping

from jhu_robust.evaluation.card.examples import FEWEST_CHARACTERS
from jhu_robust.evaluation.card.measuring import CLEAN
from jhu_robust.evaluation.measurement import Pairs
from jhu_robust.metrics.bootstrap import p_value
from jhu_robust.metrics.registry import (
    metric_info,
)
from jhu_robust.metrics.scoring import sentence_chrf
from jhu_robust.results.card import (
    Card,
    CardComparison,
    CardMetric,
    ConditionScore,
)

_WORST = 10


def compare_cards(cards: Mapping[str, Card], test: str, pairs: Pairs) -> CardComparison:
    """Sets the cards of named systems side by side. `test` is the name of the test set that `pairs` holds.

    The worst segments are those where the first system is furthest below the second, if there is a second.
    """
    references = [reference for _, reference in pairs]
    chrf = {name: sentence_chrf(card["translations"], references) for name, card in cards.items()}
    own, other, *_ = *chrf.values(), [0.0] * len(pairs)
    lines = sorted(
        range(len(pairs)), key=lambda n: (len(references[n]) < FEWEST_CHARACTERS, own[n] - other[n])
    )
    compared: CardComparison = {
        "test": test,
        "systems": [
            {"system": name, "conditions": card["conditions"], "spans": card["spans"]}
            for name, card in cards.items()
        ],
        "worst": [
            {
                "line": line + 1,
                "source": pairs[line][0],
                "reference": references[line],
                "translations": [
                    {"system": name, "text": card["translations"][line], "chrf": chrf[name][line]}
                    for name, card in cards.items()
                ],
            }
            for line in lines[:_WORST]
        ],
    }
    if all("metrics" in card for card in cards.values()):
        compared["metrics"] = [
            _compared_by(name, cards) for name in next(iter(cards.values()))["metrics"][CLEAN]
        ]
    return compared


def _compared_by(metric: str, cards: Mapping[str, Card]) -> CardMetric:
    """Lists one metric's scores under every condition. Each system is tested against the first."""
    first, scores = next(iter(cards.values())), list[ConditionScore]()
    for system, card in cards.items():
        for condition, by_metric in card["metrics"].items():
            if metric not in by_metric:  # the real text has no terms
                continue
            own, other = by_metric[metric], first["metrics"][condition][metric]
            p = p_value(own["resamples"], other["resamples"], own["value"] - other["value"])
            scores.append(
                {
                    "system": system,
                    "condition": condition,
                    "value": own["value"],
                    "interval": own["interval"],
                    "usual": own["usual"],
                    "p_against_usual": own["p_against_usual"],
                    "p_against_first": None if card is first else p,
                }
            )
    signature = first["metrics"][CLEAN][metric]["signature"]
    return {"metric": metric_info(metric), "signature": signature, "scores": scores}
