"""Which of a recipe's systems a run makes."""

from collections.abc import Iterable, Iterator

from jhu_robust.recipe.problems import Problem, unknown_names
from jhu_robust.recipe.schema import ALL, Recipe


def choice_problems(recipe: Recipe) -> Iterator[Problem]:
    yield from unknown_names(("only",), recipe.only, [*recipe.systems, ALL], "system")
    if not _wanted(recipe):
        yield Problem(("systems",), "every system is optional. Name some in `only`.")


def with_chosen_systems(recipe: Recipe) -> Recipe:
    """Drops the others, so that their corpora need not even be defined. A scorer stays as an aid."""
    chosen = _with_parents(recipe, _wanted(recipe))
    sections = [recipe.systems[name] for name in chosen]
    corpora = {corpus for system in sections for corpus in system.train + system.text.learn_from}
    is_filtering = any(settings.filter for name, settings in recipe.corpora.items() if name in corpora)
    aids = _with_parents(recipe, [recipe.filtering.scorer] if is_filtering else []) - chosen
    systems = {name: system for name, system in recipe.systems.items() if name in chosen | aids}
    left_out = tuple(name for name in recipe.systems if name not in chosen)
    return recipe.model_copy(update={"systems": systems, "left_out": left_out})


def _wanted(recipe: Recipe) -> list[str | None]:
    if ALL in recipe.only:
        return list(recipe.systems)
    wanted: list[str | None] = list(recipe.only) or [n for n, s in recipe.systems.items() if not s.optional]
    named = [recipe.scoring.baseline, *(submission.system for submission in recipe.submissions.values())]
    return wanted and wanted + named + list(recipe.stages if recipe.search.enabled else ())


def _with_parents(recipe: Recipe, names: Iterable[str | None]) -> set[str]:
    found: set[str] = set()
    pending = list(names)
    while pending:
        if (name := pending.pop()) and name in recipe.systems and name not in found:
            found.add(name)
            pending += recipe.systems[name].parents
    return found
