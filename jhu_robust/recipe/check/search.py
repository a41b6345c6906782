"""What must hold of a search before any work starts, and what it may say but probably does not mean."""

import random
from collections.abc import Iterator
from itertools import product
from typing import Any

from pydantic import ValidationError

from jhu_robust.errors import suggestion
from jhu_robust.limits import LARGEST_GRID
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.outline import TRIAL_NAME
from jhu_robust.recipe.graph.trials import (
    TrialTemplate,
    expected_checkpoints,
    inherited,
    rungs,
    typed,
    typed_dimension,
    typed_dimensions,
    typed_settings,
    with_settings,
)
from jhu_robust.recipe.problems import Key, Problem, schema_problems
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ENSEMBLE, ONE_VOCABULARY_ENSEMBLE, SPACE
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.search.space import (
    Dimension,
    Dimensions,
    Range,
    Space,
    combinations,
    listed_values,
    settings_keys,
)

_SECTIONS = tuple(Space.model_fields)
_COMBINATIONS_TRIED = 300
_RATE = "training.learning_rate"
# Under `plateau` the rate stays as it is for as long as the training improves.
_HOLDS_ITS_RATE = ("constant", "plateau")
_FIXED = {
    "text.learn_from": "a choice must be a single value",
    "training.sampling": "a choice must be a single value",
    "text.tags": "a choice must be a single value",
    "training.fresh_noise": "a choice must be a single value",
    "training.noise": "a choice must be a single value",
    "training.adam_betas": "a choice must be a single value",
    "training.checkpoint_every": "trials are compared checkpoint by checkpoint",
}


def search_problems(graph: Graph) -> list[Problem]:
    """Each check relies on the ones before it, so it stops at the first that finds a fault."""
    recipe = graph.recipe
    checks = _stage_problems(graph), _key_problems(recipe), _value_problems(recipe), _whole_problems(recipe)
    return next(filter(None, map(list, checks)), [])


def searched_systems(recipe: Recipe) -> Iterator[SystemSection]:
    """A possible trial for each value that the space lists, and each enqueued trial."""
    template, dimensions = TrialTemplate.of(recipe), typed_dimensions(recipe)
    examples = [_example(template, dimensions | {key: (value,)}) for key, value in _listed(dimensions)]
    for settings in [*filter(None, examples), *map(typed_settings, recipe.search.enqueue)]:
        yield with_settings(template.system, settings)


def _never_drawn(recipe: Recipe) -> Iterator[tuple[str, Any, str | None]]:
    """Each listed value that is part of no possible trial, with its key and one cause."""
    template, dimensions = TrialTemplate.of(recipe), typed_dimensions(recipe)
    for key, value in _listed(dimensions):
        if not _example(template, narrowed := dimensions | {key: (value,)}):
            yield key, value, template.obstacle(next(_some_combinations(narrowed)))


def obstacle_to_trial(recipe: Recipe, settings: dict[str, Any]) -> str | None:
    """Why these hand-picked settings cannot be tried."""
    for key, value in settings.items():
        if fault := _key_fault(key, list(settings)):
            return f"{key}: {fault}"
        try:
            typed(key, value)
        except ValidationError as error:
            return f"{key}: {next(schema_problems(error)).message}"
    return TrialTemplate.of(recipe).obstacle(typed_settings(settings))


def space_problems(space: Space, place: Key) -> Iterator[Problem]:
    dimensions = space.dimensions
    for dotted, values in dimensions.items():
        key = (*place, *dotted.split(".", 1))
        if fault := _key_fault(dotted, list(dimensions)):
            yield Problem(key, fault)
        elif isinstance(values, tuple) and not all(isinstance(value, str | None) for value in values):
            yield Problem(key, "should be a list of single values.")


def _key_fault(dotted: str, beside: list[str]) -> str | None:
    section, keys = settings_keys(dotted)
    if section not in _SECTIONS or not keys[0]:
        return f"unknown key. A trial's settings belong under {', '.join(_SECTIONS)}."
    valid = list(type(SystemSection.model_fields[section].default).model_fields)
    if keys[0] not in valid:
        return f"unknown key. {suggestion(keys[0], [*valid, 'layers'] if section == 'model' else valid)}"
    if dotted in _FIXED:
        return f"cannot be searched: {_FIXED[dotted]}."
    if len(keys) > 1 and any(f"{section}.{name}" in beside for name in keys):
        return f"this key sets {' and '.join(keys)}, so those cannot be searched as well."
    return None


def _stage_problems(graph: Graph) -> Iterator[Problem]:
    recipe = graph.recipe
    first, second = recipe.stages
    system = recipe.systems.get(first)
    if not (system and system.train) or (system.continue_from and not recipe.is_pretrained(system)):
        yield Problem(
            ("search", "stage_1"),
            "must name a system that is trained from the start, or from a pretrained model.",
        )
    elif second and recipe.systems[second].continue_from != first:
        yield Problem(("search", "stage_2"), f"'{second}' must have `continue_from: {first}`.")
    for name in graph.fixed_systems:
        if name in (ENSEMBLE, ONE_VOCABULARY_ENSEMBLE) or TRIAL_NAME.fullmatch(name):
            yield Problem(("systems", name), "the search makes a system of this name; choose another.")


def _key_problems(recipe: Recipe) -> Iterator[Problem]:
    if not (recipe.search.space.dimensions or recipe.search.enqueue):
        yield Problem(("search",), "there is nothing to search. Give `space` some lists, or `preset: jhu`.")
    yield from space_problems(recipe.search.space, SPACE)
    for number, settings in enumerate(recipe.search.enqueue, 1):
        if obstacle := obstacle_to_trial(recipe, settings):
            yield Problem(("search", "enqueue"), f"entry {number} cannot be tried. {obstacle}")


def _value_problems(recipe: Recipe) -> Iterator[Problem]:
    for dotted, written in recipe.search.space.dimensions.items():
        key = (*SPACE, *dotted.split(".", 1))
        try:
            if fault := _dimension_fault(dotted, written, recipe.search.sampler == "grid"):
                yield Problem(key, fault)
        except ValidationError as error:
            yield Problem(key, f"has an impossible choice: {next(schema_problems(error)).message}")


def _dimension_fault(dotted: str, written: Dimension, is_grid: bool) -> str | None:
    if isinstance(written, Range):
        low = typed(dotted, written.low)
        if isinstance(low, bool):
            return "is not a number, so it needs a list of values."
        if isinstance(low, int) and written.step and written.step % 1:
            return "this setting takes whole numbers, so its `step` must be a whole number."
    dimension = typed_dimension(dotted, written)
    if isinstance(dimension, Range):
        return (
            "this range is continuous, so a grid search needs a `step` for it."
            if is_grid and not dimension.count
            else None
        )
    return "lists a value twice." if len(set(dimension)) < len(dimension) else None


def _whole_problems(recipe: Recipe) -> Iterator[Problem]:
    template, dimensions = TrialTemplate.of(recipe), typed_dimensions(recipe)
    if recipe.search.sampler == "grid" and (count := combinations(dimensions)) > LARGEST_GRID:
        yield Problem(
            SPACE,
            f"the grid has {count:,} combinations, and the limit is {LARGEST_GRID:,}. Use `sampler: random`.",
        )
    if dimensions and not _example(template, dimensions) and not list(searched_systems(recipe)):
        cause = template.obstacle(next(_some_combinations(dimensions)))
        yield Problem(SPACE, f"has no possible combination. For example, {cause}")
    if recipe.search.halving and not expected_checkpoints(recipe):
        yield Problem(("search",), "halving cannot tell how long a training is: set expected_checkpoints.")


def _listed(dimensions: Dimensions) -> list[tuple[str, Any]]:
    return [(key, value) for key, each in dimensions.items() if isinstance(each, tuple) for value in each]


def _example(template: TrialTemplate, dimensions: Dimensions) -> dict[str, Any] | None:
    return next((each for each in _some_combinations(dimensions) if not template.obstacle(each)), None)


def _some_combinations(dimensions: Dimensions) -> Iterator[dict[str, Any]]:
    """All of a small space, and a sample of a large one."""
    dice = random.Random(1)

    def any_of(each: Dimension) -> Any:
        if isinstance(each, tuple):
            return dice.choice(each)
        return each.at(dice.randrange(each.count)) if each.count else dice.uniform(each.low, each.high)

    if combinations(dimensions) <= _COMBINATIONS_TRIED:
        rows: Any = product(*map(listed_values, dimensions.values()))
    else:
        rows = (map(any_of, dimensions.values()) for _ in range(_COMBINATIONS_TRIED))
    return (dict(zip(dimensions, row, strict=True)) for row in rows)


def search_warnings(graph: Graph) -> Iterator[str]:
    recipe, search = graph.recipe, graph.recipe.search
    made = (*graph.fixed_systems, *graph.built_on_trials, *recipe.left_out)
    for name, node in graph.systems.items():
        # A search makes its own second stages and ensemble, but nothing else that is built on stage 1.
        if not (node.vocabulary or node.section.train) and name not in made:
            yield f"{name} is not made, since the search replaces one of its members."
        elif (
            name not in made
            and node.rests_on_a_student
            and graph.systems[recipe.stages[0]] not in node.lineage
        ):
            yield (
                f"{name} is not made, since the search replaces its teacher. "
                "Once the search has ended, give a trial's name as `distil_from`."
            )
    for key, value, cause in _never_drawn(recipe):
        yield f"no trial can have {key}={value}, so that value is skipped. For example, {cause}"
    size, drawn = combinations(typed_dimensions(recipe)), search.trials - len(search.enqueue)
    if search.space.dimensions and drawn > size:
        yield f"the search space has only {size} combinations, so at most that many trials are drawn."
    if search.halving and not rungs(recipe):
        yield "a training has too few checkpoints for halving, so every trial is trained to its end."
    if search.sampler == "grid" and 0 < drawn < size:
        yield f"the grid has {size} combinations, but search.trials allows only {drawn} of them."
    yield from _rate_warnings(recipe)


def _rate_warnings(recipe: Recipe) -> Iterator[str]:
    (first, second), search = recipe.stages, recipe.search
    keys = {*search.space.dimensions, *(key for entry in search.enqueue for key in entry)}
    if not second or _RATE not in inherited(dict.fromkeys(keys), recipe):
        return
    own = recipe.systems[second].training.schedule
    schedules = {recipe.systems[first].training.schedule, *search.space.choices.get("training.schedule", ())}
    if own in _HOLDS_ITS_RATE and not schedules <= {own, "constant"}:
        yield (
            "stage 2 keeps running at each trial's learning rate, which was only the peak of stage 1's "
            f"schedule. That can cost much general BLEU. Set systems.{second}.{_RATE}, "
            "or search.stage_2_inherits=false."
        )
