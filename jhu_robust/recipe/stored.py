"""The settings that a run folder records."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from jhu_robust import format_1
from jhu_robust.errors import InputError, RecipeError
from jhu_robust.files import write_json
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.load.library import find_recipe, is_shipped
from jhu_robust.recipe.schema import MODEL_KEYS, WITH_PRESETS, RecipeFile
from jhu_robust.recipe.system_section import keys_in_force
from jhu_robust.records import read_record
from jhu_robust.system.arguments import without_arguments

RECIPE_FILE = "recipe.json"
SETTINGS_FILE = "settings.json"
"""Beside the outputs of a system that a search has made: its section, and those that it is built on."""

_FORMAT = 2


@dataclass(frozen=True)
class _Started:
    format: int
    recipe: dict[str, Any]
    file: str | None = None
    """The name of a shipped recipe, or the path from the run folder to the user's."""


@dataclass(frozen=True)
class _Settings:
    format: int
    systems: dict[str, Any]


def portable(graph: Graph) -> dict[str, Any]:
    """Gives the settings that shape results, as JSON, with each file by its name alone and no arguments."""
    recipe = graph.recipe
    content = recipe.model_dump(by_alias=True, exclude={"resources", *WITH_PRESETS})
    for name, system in recipe.systems.items():
        content["systems"][name] = graph.systems[name].in_force()
        files, dictionary = system.files, graph.systems[name].dictionary
        files |= {("dictionary", "file"): dictionary.file} if dictionary and dictionary.file else {}
        for (*holders, key), file in files.items():
            reduce(getitem, holders, content["systems"][name])[key] = file
    for section, key in MODEL_KEYS:
        if (folder := Path(content[section][key])).is_absolute():
            content[section][key] = folder
    return dict(without_arguments(json.loads(json.dumps(content, default=lambda path: path.name))))


def write_recipe(run: Path, graph: Graph) -> None:
    file = graph.recipe.file
    named = file.stem if is_shipped(file) else os.path.relpath(file.resolve(), run.resolve())
    write_json(run / RECIPE_FILE, {"format": _FORMAT, "recipe": portable(graph), "file": named})


def require_own_folder(run: Path, file: Path) -> None:
    """Refuses a run folder that belongs to another recipe of the same name, unless that one is gone."""
    owner = None
    with suppress(FileNotFoundError, InputError, RecipeError):
        if named := read_record(run / RECIPE_FILE, _FORMAT, _Started).file:
            owner = find_recipe(named, run.resolve()).resolve()
    if owner and owner != file.resolve():
        raise RecipeError(
            f"{run} holds the results of {owner}, which this run would replace. "
            "Give this run a name with --name, or rename its recipe."
        )


def settings_text(systems: dict[str, Any]) -> str:
    content = {"format": _FORMAT, "systems": without_arguments(systems)}
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def recipe_of(run: Path, system: str | None = None) -> dict[str, Any]:
    """The settings with which a run was last started, and those that its search gave to `system`."""
    started = read_record(run / RECIPE_FILE, _FORMAT, _Started)
    # An earlier release stored a command's arguments, which must not be passed on.
    recipe: dict[str, Any] = without_arguments(_in_full(started.recipe, started.format))
    if system and (file := run / "outputs" / system / SETTINGS_FILE).is_file():
        found = read_record(file, _FORMAT, _Settings)
        return with_systems(recipe, _in_full({"systems": found.systems}, found.format)["systems"])
    return recipe


def _in_full(recipe: dict[str, Any], stored_format: int) -> dict[str, Any]:
    if stored_format != format_1.FORMAT:
        return recipe
    full = format_1.completed(RecipeFile, recipe)
    return full | {"systems": {name: keys_in_force(each) for name, each in full.get("systems", {}).items()}}


def with_systems(recipe: dict[str, Any], systems: dict[str, Any]) -> dict[str, Any]:
    return recipe | {"systems": recipe.get("systems", {}) | without_arguments(systems)}
