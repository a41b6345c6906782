"""A recipe's faults in words, each with the place where it was written."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ValidationError

from jhu_robust.errors import RecipeError
from jhu_robust.recipe.entries import Entries, Key, suggestion, under
from jhu_robust.recipe.schema import RecipeFile

_MOST_SHOWN = 8
_LAYERING_KEYS = {"": ["extends", "scale", "scales"]} | {
    section: ["preset"] for section in ("text", "model", "training", "decoding")
}


class Problem(NamedTuple):
    key: Key
    message: str


def refusal(problems: Iterable[Problem], entries: Entries) -> RecipeError:
    # A fault in a top-level section shows again in each system that inherits it.
    lines = list(dict.fromkeys(_located(problem, entries) for problem in problems))
    more = [f"... and {len(lines) - _MOST_SHOWN} more."] if len(lines) > _MOST_SHOWN else []
    return RecipeError("\n".join(lines[:_MOST_SHOWN] + more))


def schema_problems(error: ValidationError) -> Iterator[Problem]:
    details = error.errors()
    # A misspelt key is the usual cause of a missing one.
    for detail in [d for d in details if d["type"] == "extra_forbidden"] or details:
        key, kind = tuple(map(str, detail["loc"])), detail["type"]
        if kind == "extra_forbidden":
            yield Problem(key, f"unknown key. {suggestion(key[-1], _keys_at(key[:-1]))}")
        elif kind == "missing":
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
        places = [inner.place for inner in under(entries, key).values()]
        entry = entry._replace(place=next((p for p in places if p.startswith("--set")), entry.place))
    return ": ".join(filter(None, [entry.place, ".".join(entry.written), problem.message]))


def _keys_at(key: Key) -> list[str]:
    holder: Any = RecipeFile
    for name in key:
        holder = get_args(holder)[1] if get_origin(holder) is dict else holder.model_fields[name].annotation
        if get_origin(holder) is not dict:
            holder = next(
                t for t in (holder, *get_args(holder)) if isinstance(t, type) and issubclass(t, BaseModel)
            )
    names = [field.alias or name for name, field in holder.model_fields.items()]
    return names + _LAYERING_KEYS.get(key[-1] if key else "", [])
