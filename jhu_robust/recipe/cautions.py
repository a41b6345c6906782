"""What a recipe may say, but probably does not mean."""

from collections.abc import Iterator

from jhu_robust.recipe.entries import Entries
from jhu_robust.recipe.layering import sections_of
from jhu_robust.recipe.schema import WITH_PRESETS, Recipe
from jhu_robust.recipe.trial_systems import rungs, settings_keys


def cautions(recipe: Recipe, entries: Entries) -> Iterator[str]:
    for role in sorted({"in-domain", "general"} - set(recipe.tests.roles.values())):
        yield f"there is no {role} test set, so a gain in one domain can hide a loss in the other."
    yield from _overrides_without_effect(recipe, entries)
    if recipe.search.enabled:
        yield from _search_cautions(recipe)
    for name, system in recipe.systems.items():
        limit, end = system.training.max_updates, system.training.decay_updates
        if system.training.schedule == "linear" and limit and end and limit > end:
            yield (
                f"{name} ends at training.decay_updates ({end}), where its rate reaches zero, "
                f"before training.max_updates ({limit})."
            )


def _search_cautions(recipe: Recipe) -> Iterator[str]:
    search, combinations = recipe.search, recipe.search.space.combinations
    if search.trials > combinations:
        yield f"the search space has only {combinations} settings, so there are no more trials than that."
    if search.halving and not rungs(recipe):
        yield "a training has too few checkpoints for halving, so every trial is finished."
    if search.sampler == "grid" and search.trials < combinations:
        yield f"the grid has {combinations} settings, of which search.trials lets {search.trials} be tried."


def _overrides_without_effect(recipe: Recipe, entries: Entries) -> Iterator[str]:
    space = recipe.search.space.choices if recipe.search.enabled else {}
    searched = {(section, name) for section, names in map(settings_keys, space) for name in names}
    for key, entry in entries.items():
        if entry.is_override and key in searched:
            yield f"{entry.place} does not reach the trials, which draw it from search.space."
        if (
            entry.is_override
            and key[0] == "search"
            and key[1:] != ("enabled",)
            and entry.value != {}
            and not space
        ):
            yield f"{entry.place} has no effect without search.enabled=true."
        if entry.is_override and key[0] in WITH_PRESETS and entry.value != {}:
            passed_by = [
                name
                for name in recipe.systems
                if key[0] in sections_of(entries, name)
                if not ((own := entries.get(("systems", name, *key))) and own.is_override)
            ]
            if passed_by:
                yield (
                    f"{entry.place} does not reach the systems with a preset or value of their own: "
                    f"{', '.join(passed_by)}. For one of them, set systems.{passed_by[0]}.{'.'.join(key)}."
                )
