"""The settings that a run folder records."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jhu_robust.files import write_json
from jhu_robust.records import read_record
from jhu_robust.system.arguments import without_arguments

RECIPE_FILE = "recipe.json"
SETTINGS_FILE = "settings.json"
"""Beside the outputs of a system that a search has made: its section, and those that it is built on."""

_FORMAT = 1


@dataclass(frozen=True)
class _Started:
    recipe: dict[str, Any]


@dataclass(frozen=True)
class _Settings:
    systems: dict[str, Any]


def write_recipe(run: Path, portable: dict[str, Any]) -> None:
    write_json(run / RECIPE_FILE, {"format": _FORMAT, "recipe": portable})


def settings_text(systems: dict[str, Any]) -> str:
    content = {"format": _FORMAT, "systems": without_arguments(systems)}
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


def recipe_of(run: Path, system: str | None = None) -> dict[str, Any]:
    """The settings with which a run was last started, and those that its search gave to `system`."""
    # An earlier release stored a command's arguments, which must not be passed on.
    recipe: dict[str, Any] = without_arguments(read_record(run / RECIPE_FILE, _FORMAT, _Started).recipe)
    if system and (file := run / "outputs" / system / SETTINGS_FILE).is_file():
        return with_systems(recipe, read_record(file, _FORMAT, _Settings).systems)
    return recipe


def with_systems(portable: dict[str, Any], systems: dict[str, Any]) -> dict[str, Any]:
    return portable | {"systems": portable.get("systems", {}) | without_arguments(systems)}
