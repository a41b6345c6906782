"""The steps of a recipe's robustness card."""

from functools import cache

from jhu_robust.evaluation.card import CompareCards, MeasureCard
from jhu_robust.evaluation.selection import BEST
from jhu_robust.metrics import ScoringSettings
from jhu_robust.recipe.plan.held_out import HeldOutPlans
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.settings import part
from jhu_robust.workflow import Decision, Input, Step


def card_plan(
    recipe: Recipe, systems: SystemPlans, held_out: HeldOutPlans, made: list[str], choice: Step
) -> Input | None:
    """The best system stands in for one that a search has replaced. One that is left out is passed over."""
    card, corpora = recipe.card, systems.corpora.read
    named = [n if n in made else BEST for n in (card.systems if card else ()) if n not in recipe.left_out]
    if not (card and named):
        return None
    test = card.test or next(iter(recipe.tests.roles))

    @cache
    def measure(name: str) -> Step:
        return MeasureCard(
            f"measure the robustness of {name}",
            systems.system(name),
            corpora[test],
            (corpora[card.raw], corpora[card.normalized]) if card.raw and card.normalized else (),
            systems.texts.misspellings,
            part(recipe.scoring, ScoringSettings),
            held_out.kytea,
            systems.graph.systems[name].decoder_versions(),
            recipe.scoring.further_metrics if card.metrics is None else card.metrics,
        )

    def compare(best: str) -> Input:
        cards = {name: measure(name) for name in (best if each == BEST else each for each in named)}
        return CompareCards("compare the robustness cards", test, corpora[test], dict(cards)).summary_only()

    if BEST in named:
        return Decision(choice, lambda best: compare(best["system"]), "the robustness card")
    return compare(BEST)
