"""The package's docstrings, read from its source, since Python does not keep those of attributes."""

from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import griffe
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.settings import internal_keys
from jhu_robust.system.command import Command
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.system.server import Server

_SYSTEMS_FROM_OUTSIDE = {
    "pretrained": (
        Pretrained.Options,
        "A pretrained model: its name on Hugging Face, its folder, or these keys.",
    ),
    "api": (Server.Options, "A chat model behind a server with OpenAI's chat interface."),
    "command": (
        Command.Options,
        "A program that writes a line for each line: a list of its arguments, or these keys.",
    ),
}


@cache
def package() -> Any:
    return griffe.load("jhu_robust", search_paths=[Path(__file__).parents[2]])


class Key(NamedTuple):
    name: str
    field: FieldInfo
    meaning: str
    unit: str

    @property
    def kinds(self) -> list[Any]:
        return alternatives(self.field.annotation)

    @property
    def section(self) -> type[BaseModel] | None:
        """The settings that stand under it, either directly or under names of the user's choice."""
        inner = [
            each
            for kind in self.kinds
            if get_origin(kind) is dict
            for each in alternatives(get_args(kind)[1])
        ]
        return next((each for each in (*self.kinds, *inner) if is_section(each)), None)

    @property
    def has_names(self) -> bool:
        return any(get_origin(kind) is dict for kind in self.kinds)


def keys_of(section: type[BaseModel]) -> list[Key]:
    keys = []
    for name, field in section.model_fields.items():
        if name in internal_keys(section):
            continue
        meaning, _, unit = _docstring(section, name).partition(" Unit: ")
        keys.append(Key(field.alias or name, field, meaning, unit.removesuffix(".")))
    if section is SystemSection:
        for name, (options, meaning) in _SYSTEMS_FROM_OUTSIDE.items():
            keys.append(Key(name, FieldInfo.from_annotated_attribute(options, None), meaning, ""))
    return keys


def is_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def alternatives(kind: Any) -> list[Any]:
    """The members of a union, without None and without their constraints."""
    if get_origin(kind) is Annotated:
        return alternatives(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [each for member in get_args(kind) for each in alternatives(member)]
    return [] if kind is type(None) else [kind]


def _docstring(section: type[BaseModel], name: str) -> str:
    for owner in section.__mro__:
        if name in vars(owner).get("__annotations__", {}):
            path = f"{owner.__module__.removeprefix('jhu_robust.')}.{owner.__qualname__}.{name}"
            if docstring := package()[path].docstring:
                return " ".join(docstring.value.split())
    return ""
