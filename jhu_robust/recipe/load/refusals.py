"""A recipe's faults in words, each with the place where it was written."""

from collections.abc import Iterable, Iterator, Sequence
from inspect import isclass
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel

from jhu_robust.errors import InputError, RecipeError, suggestion
from jhu_robust.recipe.load.entries import Entries, under
from jhu_robust.recipe.problems import Problem
from jhu_robust.recipe.schema import SPACE, WITH_PRESETS, RecipeFile
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.system.kinds import TRANSLATORS, recipe_kinds

_MOST_SHOWN = 8


def refusal(problems: Iterable[Problem], entries: Entries) -> RecipeError:
    # A fault in a top-level section shows again in each system that inherits it.
    lines = list(dict.fromkeys(_located(problem, entries) for problem in problems))
    more = [f"... and {len(lines) - _MOST_SHOWN} more."] if len(lines) > _MOST_SHOWN else []
    return RecipeError("\n".join(lines[:_MOST_SHOWN] + more))


def unknown_keys(layer: Entries, schema: type[BaseModel] = RecipeFile) -> Iterator[Problem]:
    for key in layer:
        in_scale = key[:1] == ("scales",)
        *holder, name = (key[2:] if in_scale else key) or [""]
        layering = ["extends", "scale", "scales"] if len(key) == 1 and schema is RecipeFile else []
        try:
            valid = _keys_at(holder, schema) + layering
        except InputError:
            continue  # the translator cannot be imported, which is reported where its options are read
        if name and valid and name not in valid:
            yield Problem(key, f"unknown key. {suggestion(name, valid)}")


def _located(problem: Problem, entries: Entries) -> str:
    key = problem.key
    while key not in entries and key:
        key = key[:-1]
    entry = entries[key]
    if entry.value == {} and key:
        # A check of a whole section is most likely to have been upset by an override.
        overrides = (inner.place for inner in under(entries, key).values() if inner.is_override)
        entry = entry._replace(place=next(overrides, entry.place))
    return ": ".join(filter(None, [entry.place, ".".join(entry.written), problem.message]))


def annotation_at(key: Sequence[str], schema: type[BaseModel] = RecipeFile) -> Any:
    """The type of the value at `key`, or None where the schema has no such key."""
    holder: Any = schema
    for name in key:
        if holder is SystemSection and name in recipe_kinds():
            holder = TRANSLATORS[name].Options
        else:
            holder = get_args(holder)[1] if get_origin(holder) is dict else _fields(holder).get(name)
    return holder


def _keys_at(key: list[str], schema: type[BaseModel]) -> list[str]:
    """The keys that the section at `key` can hold. None are listed where it is no section of settings."""
    holder = annotation_at(key, schema)
    names = list(_fields(holder)) + (recipe_kinds() if holder is SystemSection else [])
    has_presets = tuple(key) == SPACE or (names and len(key) in (1, 3) and key[-1] in WITH_PRESETS)
    return [*names, "preset"] if has_presets else names


def _fields(annotation: Any) -> dict[str, Any]:
    for option in (
        annotation,
        *(get_args(annotation) if get_origin(annotation) in (Union, UnionType) else ()),
    ):
        if isclass(option) and issubclass(option, BaseModel):
            return {field.alias or name: field.annotation for name, field in option.model_fields.items()}
    return {}
