"""Generates the reference and the recipe's JSON Schema from the code. `make docs` runs it."""

from pathlib import Path

from docs.generate import commands, keys, python, schema
from jhu_robust.recipe.starter import SCHEMA

_REFERENCE = Path(__file__).parents[1] / "reference"


def generated() -> dict[Path, str]:
    """The content that each generated file should have."""
    return {
        _REFERENCE / "commands.md": commands.page(),
        _REFERENCE / "keys.md": keys.page(),
        _REFERENCE / "python.md": python.page(),
        SCHEMA: schema.text(),
    }
