"""Cards side by side."""

from collections.abc import Mapping

from jhu_robust.evaluation.card.measuring import Pairs
from jhu_robust.metrics import sentence_chrf
from jhu_robust.results.card import Card, CardComparison

_WORST = 10
# A line of two words scores 0 or 100, and would crowd out the others.
_FEWEST_CHARACTERS = 15


def compare_cards(cards: Mapping[str, Card], test: str, pairs: Pairs) -> CardComparison:
    """The first system's worst segments are those where it is furthest below the second, if there is one."""
    references = [reference for _, reference in pairs]
    chrf = {name: sentence_chrf(card["translations"], references) for name, card in cards.items()}
    own, other, *_ = *chrf.values(), [0.0] * len(pairs)
    lines = sorted(
        range(len(pairs)), key=lambda n: (len(references[n]) < _FEWEST_CHARACTERS, own[n] - other[n])
    )
    return {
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
