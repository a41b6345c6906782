"""What a recipe may say, but probably does not mean."""

from collections.abc import Iterator

from jhu_robust.recipe.entries import Entries
from jhu_robust.recipe.layering import sections_of
from jhu_robust.recipe.schema import WITH_PRESETS, Recipe


def cautions(recipe: Recipe, entries: Entries) -> Iterator[str]:
    for role in sorted({"in-domain", "general"} - set(recipe.tests.roles.values())):
        yield f"there is no {role} test set, so a gain in one domain can hide a loss in the other."
    yield from _overrides_without_effect(recipe, entries)
    for name, system in recipe.systems.items():
        limit, end = system.training.max_updates, system.training.decay_updates
        if system.training.schedule == "linear" and limit and end and limit > end:
            yield (
                f"{name} ends at training.decay_updates ({end}), where its rate reaches zero, "
                f"before training.max_updates ({limit})."
            )


def _overrides_without_effect(recipe: Recipe, entries: Entries) -> Iterator[str]:
    for key, entry in entries.items():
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
