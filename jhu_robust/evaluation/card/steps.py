"""The card as steps of a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.evaluation.card.comparison import compare_cards
from jhu_robust.evaluation.card.measuring import measure_card
from jhu_robust.evaluation.test_sets import segmenter
from jhu_robust.files import read_versioned, write_json
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.registry import metric_versions
from jhu_robust.results.card import Card, CardComparison
from jhu_robust.system import System
from jhu_robust.text.noise import read_word_list
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Step, Summary

_FILE, _FORMAT = "card.json", 1


@dataclass(frozen=True, eq=False)
class MeasureCard(Step):
    kind = "card"
    version = 3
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

    def tools(self) -> Mapping[str, str]:
        return metric_versions(["bleu", *self.metrics], self.scoring)

    def run(self, context: Context) -> Summary:
        real = [list(stored_pairs(corpus.path)) for corpus in self.real]
        with System(self.system.path, threads=context.cores, allow_commands=True) as system:
            card = measure_card(
                system,
                list(stored_pairs(self.test.path)),
                self.scoring,
                real=(real[0], real[1]) if real else None,
                words=read_word_list(self.misspellings.path) if self.misspellings else None,
                kytea=segmenter(self.kytea),
                listener=context,
                metrics=self.metrics,
                threads=context.cores,
            )
        write_json(context.output / _FILE, {"format": _FORMAT, **card})
        return {}


@dataclass(frozen=True, eq=False)
class CompareCards(Step):
    kind = "cards"
    needs = BESIDE_DRIVER

    test_name: str
    test: Input
    cards: dict[str, Input]

    def run(self, context: Context) -> CardComparison:
        cards = {
            name: cast(Card, read_versioned(card.path / _FILE, _FORMAT)) for name, card in self.cards.items()
        }
        return compare_cards(cards, self.test_name, list(stored_pairs(self.test.path)))
