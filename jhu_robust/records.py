"""Reads our own JSON files into typed records, so that damage is named where it is read."""

from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned

_Record = TypeVar("_Record")


def read_record(path: Path, newest: int, shape: type[_Record]) -> _Record:
    """`shape` is a dataclass. Keys that it does not name are passed over."""
    return as_record(read_versioned(path, newest), shape, path)


def as_record(content: object, shape: type[_Record], path: Path) -> _Record:
    try:
        record: _Record = _adapter(shape).validate_python(content)  # type: ignore[arg-type]
    except ValidationError as error:
        raise damage(path, error) from error
    return record


def require_shape(content: object, shape: Any, path: Path) -> None:
    """Checks JSON against a typed dictionary. Nothing is converted, so the content stays as it is."""
    try:
        _adapter(shape).validate_python(content, strict=True)
    except ValidationError as error:
        raise damage(path, error) from error


def damage(path: Path, error: ValidationError) -> InputError:
    first = error.errors()[0]
    return InputError(f"{path} is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}")


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
