"""Which of a recipe's systems and studies a run makes."""

from collections.abc import Iterable, Iterator

from jhu_robust.recipe.problems import Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ALL
from jhu_robust.recipe.study_systems import measuring_studies
from jhu_robust.studies.settings import STUDY_NAMES


def choice_problems(recipe: Recipe) -> Iterator[Problem]:
    hint = " The systems of a study follow from its `vocabularies`." * bool(recipe.studies)
    for key, message in unknown_names(("only",), recipe.only, [*recipe.systems, ALL], "system"):
        yield Problem(key, message + hint)
    for name in recipe.studies:
        yield from unknown_names(("studies", name), [name], recipe.systems, "system")
    for study in recipe.only_studies:
        if not any(getattr(settings, study) for settings in recipe.studies.values()):
            yield Problem(("only_studies",), f"this recipe has no {study} study.")
    if not (recipe.only or recipe.studies or not all(s.optional for s in recipe.systems.values())):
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
    """Drops the others, whose corpora so need not be defined. What the chosen ones need stays."""
    chosen = _with_parents(recipe, _wanted(recipe))
    templates = _with_parents(recipe, recipe.studies)
    aids = _with_aids(recipe, chosen | templates) - chosen
    systems = {name: system for name, system in recipe.systems.items() if name in chosen | aids}
    left_out = tuple(name for name in recipe.systems if name not in chosen)
    return recipe.model_copy(update={"systems": systems, "left_out": left_out})


def _wanted(recipe: Recipe) -> list[str | None]:
    if ALL in recipe.only:
        return list(recipe.systems)
    wanted: list[str | None] = list(recipe.only) or [n for n, s in recipe.systems.items() if not s.optional]
    named = [recipe.scoring.baseline, *(submission.system for submission in recipe.submissions.values())]
    named += recipe.card.systems if recipe.card and not recipe.only else ()
    named += [
        name
        for name, studies in recipe.studies.items()
        if not all(s.vocabularies for s in measuring_studies(studies))
    ]
    return wanted + named + list(recipe.stages if recipe.search.enabled else ())


def _with_aids(recipe: Recipe, names: set[str]) -> set[str]:
    """And the systems that filter or back-translate what these learn from."""
    learned = {c for name in names for c in recipe.systems[name].train + recipe.systems[name].text.learn_from}
    corpora = [settings for name, settings in recipe.corpora.items() if name in learned]
    aids = [recipe.filtering.scorer for corpus in corpora if corpus.filter]
    more = _with_parents(recipe, aids + [corpus.back_translate for corpus in corpora]) - names
    return _with_aids(recipe, names | more) if more else names


def _with_parents(recipe: Recipe, names: Iterable[str | None]) -> set[str]:
    found: set[str] = set()
    pending = list(names)
    while pending:
        if (name := pending.pop()) and name in recipe.systems and name not in found:
            found.add(name)
            pending += recipe.systems[name].parents
    return found
