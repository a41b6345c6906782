"""A fault in a recipe, tied to the key that causes it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import ValidationError

from jhu_robust.errors import RecipeError, suggestion

Key = tuple[str, ...]


class Problem(NamedTuple):
    key: Key
    message: str


class ProblemError(RecipeError):
    """A problem that keeps the work from going on. `load_recipe` adds the file and the line."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"{'.'.join(problem.key)}: {problem.message}")
        self.problem = problem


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
            yield Problem(key, f"should hold `key: value` lines, not {_as_written(detail['input'])}.")
        elif not (kind == "too_short" and any(d["loc"][: len(key)] == key != d["loc"] for d in details)):
            wanted = detail["msg"].removeprefix("Input ").partition(", unable")[0]
            yield Problem(key, f"{wanted[0].lower()}{wanted[1:]}, not {_as_written(detail['input'])}.")


def _as_written(value: object) -> str:
    return "null" if value is None else repr(value)
