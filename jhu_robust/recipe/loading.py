"""From a recipe's name or file to a checked `Recipe`, and from a site file to a checked `Site`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.errors import InputError
from jhu_robust.files import data_folder, with_home
from jhu_robust.recipe.check.feasibility import feasibility_problems
from jhu_robust.recipe.check.names import name_problems
from jhu_robust.recipe.check.warnings import recipe_warnings
from jhu_robust.recipe.graph.choosing import choice_problems, with_chosen_studies, with_chosen_systems
from jhu_robust.recipe.graph.graph import graph_of
from jhu_robust.recipe.graph.outline import outline_of
from jhu_robust.recipe.load.entries import Entries, nested, read_entries, under
from jhu_robust.recipe.load.fitting import fit_defaults
from jhu_robust.recipe.load.layering import layered
from jhu_robust.recipe.load.library import find_recipe
from jhu_robust.recipe.load.locating import locate_files
from jhu_robust.recipe.load.refusals import refusal, unknown_keys
from jhu_robust.recipe.problems import Key, Problem, ProblemError, schema_problems, unknown_names
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.settings import internal_keys
from jhu_robust.system.kinds import recipe_kinds
from jhu_robust.workflow.slurm import Site
from jhu_robust.workflow.step import step_kinds

_VARIANT, _LONGEST_VARIANT = re.compile(r"\w[\w.+-]*"), 60


def load_recipe(
    recipe: str | Path,
    scale: str | None = None,
    overrides: Sequence[str] = (),
    data: Path | str | None = None,
    *,
    needs_tests: bool = True,
    variant: str | None = None,
) -> Recipe:
    """Reads a recipe, given a built-in name such as `fr-en` or a file, and checks it.

    It raises RecipeError for every fault that can be found without reading the corpora. `overrides` are
    KEY=VALUE, as for `--set`. A relative path is looked for beside the file that names it, and then in
    `data`, which defaults to JHU_ROBUST_DATA. `variant` is added to the name of the run, as `--name` does.
    """
    if variant is not None and not (
        _VARIANT.fullmatch(variant) and len(variant.encode()) <= _LONGEST_VARIANT
    ):
        raise InputError(
            f"'{variant}' cannot name a run. "
            f"Use up to {_LONGEST_VARIANT} letters, digits, '.', '-', '+' and '_'."
        )
    data = data_folder(Path(data) if data else None)
    path = find_recipe(str(recipe), Path())
    entries, scale = layered(path, scale, overrides)
    missing = locate_files(entries, data)
    fit_defaults(entries)

    def refuse_any(problems: Iterable[Problem]) -> None:
        if found := list(problems):
            raise refusal(found, entries)

    content = nested(entries)
    try:
        RecipeFile.model_validate(content)
    except ValidationError as error:
        raise refusal(schema_problems(error), entries) from None
    loaded = Recipe.model_validate(
        content
        | {"name": path.stem, "file": path.absolute(), "scale": scale, "data": data, "variant": variant}
    )
    loaded = loaded.model_copy(update={"scoring": loaded.scoring.for_language(loaded.languages.target)})
    refuse_any(_option_problems(loaded))
    refuse_any(choice_problems(loaded))
    loaded = _with_text_to_mix(loaded)
    loaded = with_chosen_systems(with_chosen_studies(loaded))
    loaded = loaded.model_copy(update={"stage_2_sets": _own_training_settings(entries, loaded.stages[1])})
    refuse_any(name_problems(outline_of(loaded), needs_tests))
    refuse_any(Problem(key, why) for key, file, why in missing if _is_read(loaded, key, file))
    try:
        graph = graph_of(loaded)
    except ProblemError as error:
        raise refusal([error.problem], entries) from None
    refuse_any(feasibility_problems(graph))
    return loaded.model_copy(update={"warnings": tuple(recipe_warnings(graph, entries))})


def load_site(file: Path | str | None = None) -> Site:
    """Reads a site file for `Run.execute`.

    The default is the file in JHU_ROBUST_SITE. Without either, the steps get the cluster's defaults.
    """
    file = file or os.environ.get("JHU_ROBUST_SITE")
    if not file:
        return Site()
    entries = read_entries(with_home(str(file)))
    problems = list(unknown_keys(entries, Site))
    for key in entries:
        if key[:-1] == ("kinds",):
            problems += unknown_names(key, key[1:], step_kinds(), "kind of step")
    if problems:
        raise refusal(problems, entries)
    try:
        return Site.model_validate(nested(entries))
    except ValidationError as error:
        raise refusal(schema_problems(error), entries) from None


def _with_text_to_mix(recipe: Recipe) -> Recipe:
    """A pretrained model's own training text is not at hand, so `mix` takes the recipe's other corpora."""
    taken = {
        *recipe.validation.roles,
        *recipe.tests.roles,
        *(each.corpus for each in recipe.submissions.values()),
    }
    taken |= {corpus.pollute.foreign for corpus in recipe.corpora.values() if corpus.pollute}
    taken |= {name for name in recipe.corpora if recipe.has_only_sources(name)}
    free = [
        name for name, corpus in recipe.corpora.items() if name not in taken and not corpus.back_translate
    ]
    systems = {
        name: system.model_copy(update={"mix_from": tuple(each for each in free if each not in system.train)})
        for name, system in recipe.systems.items()
        if system.mix and not system.mix_from and recipe.is_pretrained(system)
    }
    return recipe.model_copy(update={"systems": recipe.systems | systems})


def _own_training_settings(entries: Entries, system: str | None) -> tuple[str, ...]:
    """Those that a user has written under this system, rather than for all systems or in a preset."""
    own = under(entries, ("systems", system or "", "training")).items()
    return tuple(key[3] for key, entry in own if key[3:] and entry.written == key and not entry.is_default)


def _option_problems(recipe: Recipe) -> Iterator[Problem]:
    """A registered translator has a schema of its own."""
    for name, system in recipe.systems.items():
        key = ("systems", name, system.kind)
        try:
            if system.kind in recipe_kinds():
                options = system.options()
                for inner in sorted(options.model_fields_set & internal_keys(type(options))):
                    yield Problem((*key, inner), "only a stored system has this key. Remove it.")
        except ValidationError as error:
            yield from (Problem((*key, *inner), message) for inner, message in schema_problems(error))
        except InputError as error:
            yield Problem(key, str(error))


def _is_read(recipe: Recipe, key: Key, file: Path) -> bool:
    if key[0] == "kytea":
        return recipe.needs_kytea and file in recipe.kytea.paths
    if key[0] == "filtering":
        return bool(recipe.filtered)
    if key[0] == "misspellings":
        return recipe.reads_misspellings
    if key[0] == "studies":
        return file in recipe.paths
    if key[0] == "systems":
        return key[1] in recipe.systems
    return key[0] != "corpora" or key[1] in recipe.uses
