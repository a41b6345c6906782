"""What must be installed, and fetched, for a recipe's metrics and its pair scorer."""

from collections.abc import Iterator

from jhu_robust.errors import JhuRobustError
from jhu_robust.filtering.embedding import encoder_model
from jhu_robust.metrics import ScoringSettings, release_metric_models
from jhu_robust.metrics.registry import METRICS, require_usable
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.settings import part


def judging_problems(recipe: Recipe) -> Iterator[Problem]:
    """It asks Hugging Face which version each model has, and downloads no weights."""
    for name, key in _metrics(recipe).items():
        try:
            require_usable([name])
            METRICS[name].model_versions(part(recipe.scoring, ScoringSettings))
        except JhuRobustError as error:
            yield Problem(key, str(error))
    if recipe.filtered and (obstacle := recipe.filtering.pair_scorer.obstacle()):
        yield Problem(("filtering", "method"), obstacle)
    elif recipe.filtered and recipe.filtering.pair_scorer.uses_an_encoder:
        try:
            encoder_model(recipe.filtering).version  # noqa: B018
        except JhuRobustError as error:
            yield Problem(("filtering", "model"), str(error))


def prepare_judges(recipe: Recipe) -> None:
    """Downloads their weights and tries them, so that no training ends in a model that is missing."""
    for name in _metrics(recipe):
        METRICS[name].prepare(part(recipe.scoring, ScoringSettings))
    release_metric_models()
    if recipe.filtered and recipe.filtering.pair_scorer.uses_an_encoder:
        encoder_model(recipe.filtering).fetched()


def _metrics(recipe: Recipe) -> dict[str, Key]:
    """Each metric that the recipe uses, with a key that names it."""
    named: dict[str, Key] = {
        system.metric: ("systems", name, "metric") for name, system in recipe.systems.items()
    }
    named |= dict.fromkeys((recipe.card and recipe.card.metrics) or (), ("card", "metrics"))
    named |= {recipe.scoring.choose_by: ("scoring", "choose_by")}
    return named | dict.fromkeys(recipe.scoring.metrics, ("scoring", "metrics"))
