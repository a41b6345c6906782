"""Which of a recipe's systems and studies a run makes."""

from collections.abc import Iterator

from jhu_robust.recipe.graph.outline import outline_of
from jhu_robust.recipe.graph.studies import measuring_studies
from jhu_robust.recipe.problems import Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ALL
from jhu_robust.studies.settings import STUDY_NAMES


def choice_problems(recipe: Recipe) -> Iterator[Problem]:
    hint = " The systems of a study follow from its `vocabularies`." if recipe.studies else ""
    for key, message in unknown_names(("only",), recipe.only, [*recipe.systems, ALL], "system"):
        yield Problem(key, message + hint)
    for name in recipe.studies:
        yield from unknown_names(("studies", name), [name], recipe.systems, "system")
    for study in recipe.only_studies:
        if not any(getattr(settings, study) for settings in recipe.studies.values()):
            yield Problem(("only_studies",), f"this recipe has no {study} study.")
    if not (
        recipe.only or recipe.studies or not all(s.optional or s.reversed for s in recipe.systems.values())
    ):
        yield Problem(("systems",), "every system is optional. Name some in `only`.")


def with_chosen_studies(recipe: Recipe) -> Recipe:
    if not recipe.only_studies:
        return recipe
    others: dict[str, None] = dict.fromkeys(set(STUDY_NAMES) - set(recipe.only_studies))
    studies = {
        name: settings.model_copy(update=others)
        for name, settings in recipe.studies.items()
        if any(getattr(settings, study) for study in recipe.only_studies)
    }
    return recipe.model_copy(update={"studies": studies})


def with_chosen_systems(recipe: Recipe) -> Recipe:
    """Keeps the chosen systems and what they need. The corpora of the others need not be defined."""
    outline = outline_of(recipe)
    chosen = outline.with_origins(_wanted(recipe))
    measured = [name for study in recipe.studies.values() if study.domains for name in study.domains.train]
    needed = {
        each.name
        for each in outline.needed_for([*chosen, *recipe.studies], measured)
        if each.what == "system"
    }
    systems = {name: system for name, system in recipe.systems.items() if name in needed}
    left_out = tuple(name for name in recipe.systems if name not in chosen)
    return recipe.model_copy(update={"systems": systems, "left_out": left_out})


def _wanted(recipe: Recipe) -> list[str | None]:
    if ALL in recipe.only:
        return [name for name, system in recipe.systems.items() if not system.reversed]
    wanted: list[str | None] = list(recipe.only) or [
        n for n, s in recipe.systems.items() if not (s.optional or s.reversed)
    ]
    named = [recipe.scoring.baseline, *(submission.system for submission in recipe.submissions.values())]
    named += recipe.card.systems if recipe.card and not recipe.only else ()
    named += [
        name
        for name, studies in recipe.studies.items()
        if not all(s.vocabularies for s in measuring_studies(studies))
    ]
    return wanted + named + list(recipe.stages if recipe.search.enabled else ())
