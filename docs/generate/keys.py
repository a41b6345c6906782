"""The page of every key of a recipe and of a site file."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from docs.generate.source import Key, alternatives, is_section, keys_of
from jhu_robust.recipe.schema import RecipeFile
from jhu_robust.workflow.slurm import Site

_OPENING = """\
# Recipe keys

`make docs` writes this page from the code. [Recipes](../recipes.md) explains `extends`, `scale`, `scales` and
`preset`, which say how files are layered. Editors complete and check these keys with the
[JSON Schema](recipe.schema.json), which `jhu-robust init` puts beside a new recipe.

A dash marks a key that is off, or whose default the meaning gives. One value may stand for a list of one.
"""


def page() -> str:
    return "\n".join(
        [_OPENING, *_sections(RecipeFile, "", "The top level"), *_sections(Site, "site", "The site file")]
    )


def _sections(root: type[BaseModel], path: str, title: str) -> Iterator[str]:
    """A section that can stand in several places is described at the first, and linked from the others."""
    titles, pending = {root: title}, [(root, path)]
    while pending:
        section, path = pending.pop(0)
        rows, new = [], []
        for key in keys_of(section):
            name = f"`{key.name}`"
            if inner := key.section:
                if inner not in titles:
                    place = ".".join(filter(None, [path, key.name, "NAME" if key.has_names else ""]))
                    titles[inner] = f"`{place}`"
                    new.append((inner, place))
                name = f"[{name}](#{_anchor(titles[inner])})"
            rows.append(f"| {name} | {_default(key)} | {key.unit} | {key.meaning}{_choices(key)} |")
        pending = new + pending
        yield "\n".join(
            [f"## {titles[section]}\n", "| key | default | unit | meaning |", "|---|---|---|---|", *rows, ""]
        )


def _anchor(title: str) -> str:
    return "".join(each for each in title.lower().replace(" ", "-") if each.isalnum() or each in "-_")


def _default(key: Key) -> str:
    if key.field.is_required():
        return "required"
    value = key.field.get_default(call_default_factory=True)
    if value in (None, (), {}) or is_section(type(value)):
        return "–"
    return f"`{json.dumps(to_jsonable_python(value)).replace(chr(34), '')}`"


def _choices(key: Key) -> str:
    def words(kind: Any) -> list[str]:
        if get_origin(kind) is tuple:
            return [word for each in alternatives(get_args(kind)[0]) for word in words(each)]
        return list(get_args(kind)) if get_origin(kind) is Literal else []

    found = [word for kind in key.kinds for word in words(kind)]
    return f" The choices are {', '.join(f'`{word}`' for word in found)}." if found[1:] else ""
