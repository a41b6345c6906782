"""From a recipe's name or file to a checked `Recipe`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.corpus.corpus_file import COMPRESSION_SUFFIXES
from jhu_robust.errors import InputError
from jhu_robust.files import data_folder, with_home
from jhu_robust.recipe.check.feasibility import feasibility_problems
from jhu_robust.recipe.check.names import name_problems
from jhu_robust.recipe.check.warnings import recipe_warnings
from jhu_robust.recipe.graph.choosing import choice_problems, with_chosen_studies, with_chosen_systems
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.load.entries import Entries, nested, under
from jhu_robust.recipe.load.fitting import fit_defaults
from jhu_robust.recipe.load.layering import layered
from jhu_robust.recipe.load.library import find_recipe
from jhu_robust.recipe.load.named_models import anchor_model_folders
from jhu_robust.recipe.load.outside_systems import anchor_outside_systems, with_text_to_mix
from jhu_robust.recipe.load.refusals import annotation_at, refusal
from jhu_robust.recipe.problems import Key, Problem, schema_problems
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.system.kinds import recipe_kinds

DATA_FOLDER = "data"
"""The folder in which `init`'s recipe looks for its files. `--data` can stand in for it."""

_VARIANT, _LONGEST_VARIANT = re.compile(r"\w[\w.+-]*"), 60
_PATH_KEYS = {
    "corpora": ("source", "target", "file", "monolingual", "domains", "noise"),
    "systems": ("folder",),
    "submissions": ("source",),
    "filtering": ("reverse_scorer",),
    "misspellings": ("file",),
    "kytea": ("file", "train_on", "test_on"),
}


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
    anchor_outside_systems(entries, data)
    anchor_model_folders(entries, data)
    fit_defaults(entries)
    missing = list(_locate_files(entries, data))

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
    loaded = with_text_to_mix(loaded)
    loaded = with_chosen_systems(with_chosen_studies(loaded))
    loaded = loaded.model_copy(update={"stage_2_sets": _own_training_settings(entries, loaded.stages[1])})
    graph = Graph(loaded)
    refuse_any(name_problems(graph, needs_tests))
    refuse_any(Problem(key, why) for key, file, why in missing if _is_read(loaded, key, file))
    refuse_any(feasibility_problems(graph))
    return loaded.model_copy(update={"warnings": tuple(recipe_warnings(graph, entries))})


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
                system.options()
        except ValidationError as error:
            yield from (Problem((*key, *inner), message) for inner, message in schema_problems(error))
        except InputError as error:
            yield Problem(key, str(error))


def _locate_files(entries: Entries, data: Path | None) -> Iterator[tuple[Key, Path, str]]:
    """Makes each path absolute, and yields those that lead nowhere."""
    for key, entry in entries.items():
        names = entry.value if isinstance(entry.value, list) else [entry.value]
        if not (_holds_paths(key) and all(isinstance(name, str) for name in names)):
            continue
        what, exists = (
            ("folder", Path.is_dir)
            if key[-1] in ("folder", "reverse_scorer") and len(key) < 4
            else ("file", Path.is_file)
        )
        if _is_file_option(key):
            what, exists = "file or folder", Path.exists
        roots, located = [entry.folder, *([data] if data else [])], []
        for written in map(with_home, names):
            places = list(dict.fromkeys(root / written for root in roots))
            if data and written.is_relative_to(DATA_FOLDER):
                places.append(data / written.relative_to(DATA_FOLDER))
            forms = (Path(f"{place}{suffix}") for place in places for suffix in ("", *COMPRESSION_SUFFIXES))
            found = next(filter(exists, forms), None)
            located.append(str(found or places[0]))
            if not found:
                hint = "" if data or written.is_absolute() else " If it is in a data folder, give --data."
                if key[0] == "kytea" and key[1] != "file":
                    hint += " With kytea.model=default it is not needed."
                yield key, places[0], f"there is no {what} {' or '.join(map(str, places))}.{hint}"
        entries[key] = entry._replace(value=located if isinstance(entry.value, list) else located[0])


def _is_file_option(key: Key) -> bool:
    """Whether a registered translator has an option of the type `Path` at this key."""
    if len(key) != 4 or key[0] != "systems" or key[2] not in recipe_kinds():
        return False
    try:
        annotation = annotation_at(key)
    except InputError:
        return False
    return annotation in (Path, Path | None)


def _holds_paths(key: Key) -> bool:
    if _is_file_option(key) or (len(key) == 4 and key[0] == "systems" and key[2] == "outputs"):
        return True
    if key[:1] == ("studies",):
        return key[2:] == ("noise", "natural")
    depth = 3 if key[:1] in [("corpora",), ("systems",), ("submissions",)] else 2
    return len(key) == depth and key[-1] in _PATH_KEYS.get(key[0], ())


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
