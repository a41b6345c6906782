"""Finds classes by name: the package's own, and those that other packages add through entry points."""

import inspect
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Generic, TypeVar, cast

from jhu_robust.errors import InputError, suggestion

_Class = TypeVar("_Class")


class Registry(Generic[_Class]):
    """Another package's class is imported only when its name is used, and cannot replace a built-in one."""

    def __init__(self, what: str, group: str, base: Any, built_in: Mapping[str, type[_Class]]) -> None:
        self._what, self._group, self._base, self._built_in = what, group, base, built_in

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._built_in, *(each.name for each in self._entry_points())]))

    def __getitem__(self, name: str) -> type[_Class]:
        if name in self._built_in:
            return self._built_in[name]
        entry = self._entry_point(name)
        origin = f"The {self._what} '{name}' ({entry.value})"
        try:
            loaded = entry.load()
        except Exception as error:
            raise InputError(f"{origin} cannot be imported: {type(error).__name__}: {error}") from error
        if not (inspect.isclass(loaded) and issubclass(loaded, self._base)):
            raise InputError(f"{origin} must be a subclass of {self._base.__name__}.")
        if missing := sorted(getattr(loaded, "__abstractmethods__", ())):
            raise InputError(f"{origin} must define {' and '.join(missing)}.")
        return cast(type[_Class], loaded)

    def package_version(self, name: str) -> dict[str, str]:
        """The package that adds this name, with its version, for cache keys. A built-in name has none."""
        package = None if name in self._built_in else self._entry_point(name).dist
        return {package.name: package.version} if package else {}

    def _entry_point(self, name: str) -> EntryPoint:
        found = [each for each in self._entry_points() if each.name == name]
        if not found:
            raise InputError(
                f"There is no {self._what} '{name}'. {suggestion(name, self.names())} "
                "If another package adds it, install that package."
            )
        if len(classes := sorted({each.value for each in found})) > 1:
            raise InputError(f"The {self._what} '{name}' is both {' and '.join(classes)}. Uninstall one.")
        return found[0]

    def _entry_points(self) -> tuple[EntryPoint, ...]:
        return _installed(self._group, tuple(sys.path))


@cache
def _installed(group: str, import_path: tuple[str, ...]) -> tuple[EntryPoint, ...]:
    """Reading every package's metadata is slow, so it is done once for each import path."""
    return tuple(entry_points(group=group))
