"""The steps that put a card into a run's results."""

from collections.abc import Mapping
from typing import cast

from jhu_robust.corpus.stored import stored_pairs, stored_segments
from jhu_robust.evaluation.card.comparing import compare_cards
from jhu_robust.evaluation.card.measuring import measure_card
from jhu_robust.evaluation.measurement import sides, step_measurement
from jhu_robust.evaluation.phemt import (
    compare_hits,
    stored_hits,
)
from jhu_robust.files import read_versioned, write_json
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.registry import (
    metric_versions,
)
from jhu_robust.metrics.terms import TERMS
from jhu_robust.results.card import (
    Card,
    CardComparison,
    PhemtRows,
)
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Step

_FILE, _FORMAT = "card.json", 1


class MeasureCard(Step):
    kind = "card"
    version = 4
    needs = ENGINE_NEEDS

    system: Input
    test: Input
    real: tuple[Input, ...]
    """The raw and the normalised corpus, or none."""
    misspellings: Input | None
    scoring: ScoringSettings
    kytea: Input | None
    versions: dict[str, str]
    metrics: tuple[str, ...] = ()
    with_terms: tuple[Input, ...] = ()
    """If the test set has terms, its sources with those that a system is given, and with those to score."""

    def tools(self) -> Mapping[str, str]:
        return metric_versions(["bleu", *self.metrics, *[TERMS] * bool(self.with_terms)], self.scoring)

    def run(self, context: Context) -> None:
        pairs, *real = (list(stored_pairs(corpus.path)) for corpus in (self.test, *self.real))
        asked: list[str] = []
        if self.with_terms:
            given, asked = (list(stored_segments(sources.path)) for sources in self.with_terms)
            pairs = list(zip(given, sides(pairs)[1], strict=True))
        with step_measurement(context, self.system, self.scoring, self.kytea, self.misspellings) as own:
            card = measure_card(own, pairs, real, self.metrics, asked)
        write_json(context.output / _FILE, {"format": _FORMAT, **card})


class CompareCards(Step):
    kind = "cards"
    needs = BESIDE_DRIVER

    test_name: str
    test: Input
    cards: dict[str, Input]
    phemt: dict[str, Input]
    """The same systems' hits on PheMT, or none."""
    phemt_rows: PhemtRows
    scoring: ScoringSettings

    def run(self, context: Context) -> CardComparison:
        cards = {
            name: cast(Card, read_versioned(card.path / _FILE, _FORMAT)) for name, card in self.cards.items()
        }
        compared = compare_cards(cards, self.test_name, list(stored_pairs(self.test.path)))
        hits = {name: stored_hits(measured) for name, measured in self.phemt.items()}
        if any(hits.values()):
            compared["phemt"] = compare_hits(hits, self.phemt_rows, self.scoring)
        return compared
