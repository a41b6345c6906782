"""What must hold of a search before any work starts."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from pydantic import ValidationError

from jhu_robust.errors import suggestion
from jhu_robust.recipe.graph.trials import expected_checkpoints, settings_keys, typed_choices, with_settings
from jhu_robust.recipe.problems import Key, Problem, schema_problems
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ENSEMBLE, SPACE, SystemSection
from jhu_robust.search.settings import Space

_MOST_IN_A_SECTION = 10_000
_LARGEST_GRID = 100_000
_FIXED = {
    "text.learn_from": "a choice must be a single value",
    "training.sampling": "a choice must be a single value",
    "text.tags": "a choice must be a single value",
    "training.fresh_noise": "a choice must be a single value",
    "training.noise": "a choice must be a single value",
    "training.adam_betas": "a choice must be a single value",
    "training.checkpoint_every": "trials are compared checkpoint by checkpoint",
}


def search_problems(recipe: Recipe) -> Iterator[Problem]:
    for check in (_stage_problems, _key_problems, _limit_problems, _value_problems, _size_problems):
        if found := list(check(recipe)):
            yield from found
            return


def searched_systems(recipe: Recipe) -> Iterator[SystemSection]:
    """Each combination of the values that can clash: those of one section, and tying with sharing."""
    template, choices = recipe.systems[recipe.stages[0]], recipe.search.space.choices
    first = {key: values[0] for key, values in choices.items()}
    for prefixes in ("text.", "model.", "training.", ("text.shared", "model.tying")):
        keys = [key for key in choices if key.startswith(prefixes)]
        for values in product(*(choices[key] for key in keys)):
            yield with_settings(template, first | dict(zip(keys, values, strict=True)))


def _stage_problems(recipe: Recipe) -> Iterator[Problem]:
    first, second = recipe.stages
    if first not in recipe.systems or not recipe.systems[first].train or recipe.systems[first].continue_from:
        yield Problem(("search", "stage_1"), "must name a system that is trained from the start.")
    elif second and recipe.systems[second].continue_from != first:
        yield Problem(("search", "stage_2"), f"'{second}' must have `continue_from: {first}`.")
    for name in recipe.fixed_systems:
        if name == ENSEMBLE or re.fullmatch(r"trial-\d+(-adapted)?", name):
            yield Problem(("systems", name), "the search makes a system of this name; choose another.")


def _key_problems(recipe: Recipe) -> Iterator[Problem]:
    if not recipe.search.space.choices:
        yield Problem(("search",), "there is nothing to search. Give `space` some lists, or `preset: jhu`.")
    yield from space_problems(recipe, recipe.search.space, SPACE)


def space_problems(recipe: Recipe, space: Space, place: Key) -> Iterator[Problem]:
    choices = space.choices
    for dotted, values in choices.items():
        section, keys = settings_keys(dotted)
        valid = list(type(getattr(recipe, section)).model_fields)
        key = (*place, *dotted.split(".", 1))
        if keys[0] not in valid:
            known = [*valid, "layers"] if section == "model" else valid
            yield Problem(key, f"unknown key. {suggestion(keys[0], known)}")
        elif dotted in _FIXED:
            yield Problem(key, f"cannot be searched: {_FIXED[dotted]}.")
        elif not all(isinstance(value, str | None) for value in values):
            yield Problem(key, "should be a list of single values.")
        elif len(keys) > 1 and any(f"{section}.{name}" in choices for name in keys):
            yield Problem(key, f"sets {' and '.join(keys)}, so neither can be searched beside it.")


def _limit_problems(recipe: Recipe) -> Iterator[Problem]:
    """Each combination within a section is checked, and a grid is listed whole."""
    search = recipe.search
    for section, keys in search.space:
        if (count := prod(len(values) or 1 for values in keys.values())) > _MOST_IN_A_SECTION:
            yield Problem(
                (*SPACE, section), f"has {count:,} combinations; the limit is {_MOST_IN_A_SECTION:,}."
            )
    if search.sampler == "grid" and (count := search.space.combinations) > _LARGEST_GRID:
        yield Problem(
            SPACE, f"is a grid of {count:,}; the limit is {_LARGEST_GRID:,}. Use `sampler: random`."
        )


def _value_problems(recipe: Recipe) -> Iterator[Problem]:
    try:
        list(searched_systems(recipe))
    except ValidationError as error:
        for key, message in schema_problems(error):
            yield Problem((*SPACE, *key), f"has an impossible choice: {message}")
        return
    for dotted, values in typed_choices(recipe).items():
        if len(set(values)) < len(values):
            yield Problem((*SPACE, *dotted.split(".", 1)), "lists a value twice.")


def _size_problems(recipe: Recipe) -> Iterator[Problem]:
    if recipe.search.halving and not expected_checkpoints(recipe):
        yield Problem(("search",), "halving cannot tell how long a training is: set expected_checkpoints.")
