"""A recipe's faults in words, each with the place where it was written."""

from collections.abc import Iterable, Iterator
from inspect import isclass
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ValidationError

from jhu_robust.errors import RecipeError, suggestion
from jhu_robust.recipe.entries import Entries, Key, under
from jhu_robust.recipe.schema import SPACE, WITH_PRESETS, RecipeFile

_MOST_SHOWN = 8


class Problem(NamedTuple):
    key: Key
    message: str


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
        valid = _keys_at(holder, schema) + layering
        if name and valid and name not in valid:
            yield Problem(key, f"unknown key. {suggestion(name, valid)}")


def unknown_names(
    key: Key, names: Iterable[str | None], valid: Iterable[str], what: str
) -> Iterator[Problem]:
    for name in names:
        if name is not None and name not in valid:
            yield Problem(key, f"there is no {what} '{name}'. {suggestion(name, valid)}")


def schema_problems(error: ValidationError) -> Iterator[Problem]:
    details = error.errors()
    for detail in details:
        key, kind = tuple(map(str, detail["loc"])), detail["type"]
        if kind == "missing":
            yield Problem(
                key[:-1], f"`{key[-1]}` is missing." if not key[-1].isdigit() else "too few values."
            )
        elif kind == "value_error":
            yield Problem(key, str(detail["ctx"]["error"]).rstrip(".") + ".")
        elif kind in ("model_type", "dict_type"):
            yield Problem(key, f"should hold `key: value` lines, not {detail['input']!r}.")
        elif not (kind == "too_short" and any(d["loc"][: len(key)] == key != d["loc"] for d in details)):
            wanted = detail["msg"].removeprefix("Input ").partition(", unable")[0]
            yield Problem(key, f"{wanted[0].lower()}{wanted[1:]}, not {detail['input']!r}.")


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


def _keys_at(key: list[str], schema: type[BaseModel]) -> list[str]:
    """The keys that the section at `key` can hold. None are listed where it is no section of settings."""
    holder: Any = schema
    for name in key:
        holder = get_args(holder)[1] if get_origin(holder) is dict else _fields(holder).get(name)
    names = list(_fields(holder))
    has_presets = tuple(key) == SPACE or (names and len(key) in (1, 3) and key[-1] in WITH_PRESETS)
    return [*names, "preset"] if has_presets else names


def _fields(annotation: Any) -> dict[str, Any]:
    for option in (annotation, *(get_args(annotation) if get_origin(annotation) is UnionType else ())):
        if isclass(option) and issubclass(option, BaseModel):
            return {field.alias or name: field.annotation for name, field in option.model_fields.items()}
    return {}
