"""What must hold of tags, weights, back-translation, interpolation and combinations."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from jhu_robust.recipe.problems import Problem, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import SystemSection
from jhu_robust.system import System

_TAG = re.compile(r"[\w+-]+")


def robustness_problems(recipe: Recipe) -> Iterator[Problem]:
    yield from _reverse_problems(recipe)
    for name, system in recipe.systems.items():
        key = ("systems", name)
        yield from _tag_problems(recipe, name)
        yield from unknown_names(
            (*key, "weights"), system.weights, system.train, "corpus in its `train` called"
        )
        if system.mix and set(recipe.trained_on(name)) <= set(system.train):
            yield Problem(
                (*key, "mix"),
                f"finds no general text: the recipe names none for '{system.continue_from}' that this stage "
                "lacks. Add some to `train`, with `weights`.",
            )
        if system.interpolate and not recipe.validation.general:
            yield Problem((*key, "interpolate"), "needs a general validation set, to see what is forgotten.")
        for parent in system.parents:
            if recipe.systems[parent].combine:
                yield Problem(key, f"cannot be built on '{parent}', a combination. Name its members.")


def _lineage(recipe: Recipe, name: str) -> list[SystemSection]:
    system = recipe.systems[name]
    return [system, *(earlier for parent in system.parents for earlier in _lineage(recipe, parent))]


def _tag_problems(recipe: Recipe, name: str) -> Iterator[Problem]:
    system, key = recipe.systems[name], ("systems", name)
    given = {corpus.tag for corpus in recipe.corpora.values() if corpus.tag}
    yield from unknown_names((*key, "text", "tags"), system.text.tags, given, "corpus with the tag")
    for tag in system.text.tags:
        if not _TAG.fullmatch(tag):
            yield Problem((*key, "text", "tags"), f"'{tag}' may hold only letters, digits, '-', '+' and '_'.")
    first = next(each for each in _lineage(recipe, name) if not each.parents)
    known = System(first.folder).text.stages.tags if first.folder else first.text.tags
    # One that knows no tags passes over the key, which can so stand at the top of a recipe.
    if known and not system.combine:
        yield from unknown_names(
            (*key, "decoding", "tag"), [system.decoding.tag], known, "tag in text.tags called"
        )


def _reverse_problems(recipe: Recipe) -> Iterator[Problem]:
    """Of the systems that are also trained in the other direction."""
    needs: dict[str, set[str]] = {}
    for corpus in recipe.uses:
        settings, key = recipe.corpora[corpus], ("corpora", corpus, "back_translate")
        aids = [settings.back_translate, recipe.filtering.scorer if corpus in recipe.filtered else None]
        lineage = [each for name in aids if name in recipe.systems for each in _lineage(recipe, name or "")]
        needs[corpus] = {name for each in lineage for name in each.train + each.text.learn_from}
        if any(each.interpolate for each in lineage):
            yield Problem(key[:2], "needs a system in the other direction, which cannot `interpolate`.")
        if settings.back_translate in recipe.systems and any(
            each.folder for each in _lineage(recipe, settings.back_translate or "")
        ):
            yield Problem(key, "must be trained by the recipe: a stored system cannot be turned round.")
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        for corpus in error.args[1][1:]:
            if system := recipe.corpora[corpus].back_translate:
                yield Problem(
                    ("corpora", corpus, "back_translate"),
                    f"'{system}' needs '{corpus}', which it is to write.",
                )
