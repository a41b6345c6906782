"""What must hold of a recipe's studies before any work starts."""

from collections.abc import Iterator

from pydantic import ValidationError

from jhu_robust.errors import InputError
from jhu_robust.evaluation.domain_distance import choose_estimator
from jhu_robust.languages import is_japanese
from jhu_robust.recipe.check.corpora import unlisted
from jhu_robust.recipe.check.search import space_problems
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.studies import measuring_studies, studied_systems
from jhu_robust.recipe.problems import Key, Problem, schema_problems
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.search.space import Space
from jhu_robust.studies.settings import CHARACTERS

_MOST_CANDIDATES = 1000
_VARIED = {"text.size", "text.subwords", "model.layers", "model.encoder_layers", "model.norm"}


def study_problems(graph: Graph, template: str) -> list[Problem]:
    """Each check relies on the ones before it, so it stops at the first that finds a fault."""
    recipe, key = graph.recipe, ("studies", template)
    checks = (
        _template_problems(graph, template, key),
        _measuring_problems(graph, template, key),
        _tuning_problems(recipe, template, key),
        _name_problems(recipe, template),
    )
    return next(filter(None, map(list, checks)), [])


def _template_problems(graph: Graph, template: str, key: Key) -> Iterator[Problem]:
    settings, system = graph.recipe.studies[template], graph.recipe.systems[template]
    studies = [*measuring_studies(settings), *filter(None, [settings.depth])]
    vocabularies = {vocabulary for study in studies for vocabulary in study.vocabularies}
    retrains = (settings.noise and settings.noise.training) or (
        settings.vocabulary and settings.vocabulary.seeds > 1
    )
    if not studies:
        yield Problem(key, "names no study. Give it `vocabulary`, `noise`, `domains` or `depth`.")
    if (vocabularies or settings.depth) and (not system.train or system.continue_from):
        yield Problem(
            key,
            f"'{template}' must be trained from the start, because the study trains it again with other "
            "vocabularies or depths.",
        )
    elif retrains and not system.train:
        yield Problem(
            key,
            f"'{template}' is not trained by this recipe, so the study cannot train it again with other "
            "seeds or with noise.",
        )
    elif vocabularies - {CHARACTERS} and system.text.subwords == CHARACTERS:
        yield Problem(
            key,
            f"'{template}' is a character model. "
            "To compare vocabulary sizes, set its text.subwords to bpe or sentencepiece.",
        )
    if (
        any(not study.vocabularies for study in measuring_studies(settings))
        and template not in graph.fixed_systems
    ):
        yield Problem(
            key,
            f"the search replaces '{template}' with its trials, so the study cannot measure that system. "
            "Give the study `vocabularies`, or switch the search off.",
        )


def _measuring_problems(graph: Graph, template: str, key: Key) -> Iterator[Problem]:
    recipe = graph.recipe
    noise, domains = recipe.studies[template].noise, recipe.studies[template].domains
    if domains and not (domains.train or graph.systems[template].trained_on):
        yield Problem((*key, "domains"), f"needs `train`: the corpora that '{template}' was trained on.")
    if domains and domains.tokenizer == "kytea" and not is_japanese(recipe.languages.source):
        yield Problem((*key, "domains", "tokenizer"), "`kytea` is for a Japanese source.")
    yield from unlisted(key, noise.natural_catalogue if noise else None, None)
    try:
        if domains:
            choose_estimator(domains.estimator)
    except InputError as error:
        yield Problem(key, str(error))


def _tuning_problems(recipe: Recipe, template: str, key: Key) -> Iterator[Problem]:
    settings = recipe.studies[template]
    for place, space in (
        ((*key, "tune"), settings.tune),
        ((*key, "character_tune"), settings.character_tune),
        ((*key, "depth", "tune"), settings.depth and settings.depth.tune),
    ):
        if space and (found := list(space_problems(space, place)) or list(_candidate_problems(space, place))):
            yield from found
            return
    try:
        list(studied_systems(recipe, template))
    except ValidationError as error:
        yield from (
            Problem((*key, "tune", *at), f"has an impossible choice: {why}")
            for at, why in schema_problems(error)
        )


def _candidate_problems(space: Space, place: Key) -> Iterator[Problem]:
    if ranges := [key for key in space.dimensions if key not in space.choices]:
        yield Problem((*place, *ranges[0].split(".")), "needs a list of values: a study tries each of them.")
    elif (count := space.combinations) > _MOST_CANDIDATES:
        yield Problem(place, f"has {count:,} combinations, and the limit is {_MOST_CANDIDATES:,}.")
    for varied in sorted(_VARIED.intersection(space.choices)):
        yield Problem((*place, *varied.split(".")), "cannot be tuned: the studies themselves vary it.")


def _name_problems(recipe: Recipe, template: str) -> Iterator[Problem]:
    for name in sorted({name for name, _ in studied_systems(recipe, template)} & set(recipe.systems)):
        yield Problem(("systems", name), "a study makes a system of this name; choose another.")
