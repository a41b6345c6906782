"""Cards side by side."""

from collections.abc import Mapping

from jhu_robust.evaluation.card.measuring import Pairs
from jhu_robust.evaluation.card.metric_scores import compared_metrics
from jhu_robust.metrics import sentence_chrf
from jhu_robust.results.card import Card, CardComparison

_WORST = 10
# A line of two words scores 0 or 100, and would crowd out the others.
_FEWEST_CHARACTERS = 15


def compare_cards(cards: Mapping[str, Card], test: str, pairs: Pairs) -> CardComparison:
    """Sets the cards of named systems side by side. `test` is the name of the test set that `pairs` holds.

    The worst segments are those where the first system is furthest below the second, if there is a second.
    """
    references = [reference for _, reference in pairs]
    chrf = {name: sentence_chrf(card["translations"], references) for name, card in cards.items()}
    own, other, *_ = *chrf.values(), [0.0] * len(pairs)
    lines = sorted(
        range(len(pairs)), key=lambda n: (len(references[n]) < _FEWEST_CHARACTERS, own[n] - other[n])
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
        compared["metrics"] = compared_metrics({name: card["metrics"] for name, card in cards.items()})
    return compared
