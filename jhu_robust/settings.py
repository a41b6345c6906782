"""The base of every group of settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from jhu_robust import format_1
from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned, write_json
from jhu_robust.languages import Pair
from jhu_robust.limits import LARGEST_COUNT, LARGEST_NUMBER, LARGEST_SEED
from jhu_robust.records import damage

FOR_ITS_OWN_FILE = {"is_stored": True}
"""The context in which settings are dumped for their own file. Any other dump leaves secrets out."""

INTERNAL = "internal"
"""As in `Annotated[bool, INTERNAL]`, this marks a key that only the program writes, into a stored system.

The reference and the recipe's JSON Schema leave such a key out, and a recipe may not have it.
"""


def listed(value: Any) -> Any:
    """Lets one value stand for a list of one."""
    return [value] if isinstance(value, str) else value or []


def switch(value: Any) -> Any:
    """Lets `true` stand for a section with its defaults, and `false` for none."""
    return {"true": {}, "false": None}.get(str(value).lower(), value)


def refused_by(look_up: Callable[[Any], object]) -> AfterValidator:
    """Has the function's InputError reported with the file and line of the key."""

    def validate(value: Any) -> Any:
        try:
            look_up(value)
        except InputError as error:
            raise ValueError(str(error)) from error
        return value

    return AfterValidator(validate)


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Count = Annotated[int, Field(gt=0, le=LARGEST_COUNT)]
CountOrZero = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]
Amount = Annotated[float, Field(gt=0, le=LARGEST_NUMBER)]
AmountOrZero = Annotated[float, Field(ge=0, le=LARGEST_NUMBER)]
Seed = Annotated[int, Field(ge=0, le=LARGEST_SEED)]
PairText = Annotated[str, refused_by(Pair.parse)]


class Settings(BaseModel):
    """Immutable, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def internal_keys(section: type[BaseModel]) -> set[str]:
    return {name for name, field in section.model_fields.items() if INTERNAL in field.metadata}


_Part = TypeVar("_Part", bound=Settings)


def part(section: Settings, wanted: type[_Part]) -> _Part:
    """Takes from a recipe's section the settings that one package owns."""
    return wanted(**{name: getattr(section, name) for name in wanted.model_fields})


class StoredSettings(Settings):
    """Kept as a JSON file. Every value is written, so a later change of a default does not affect it."""

    format: ClassVar[int] = 2

    def write_file(self, path: Path) -> None:
        content = self.model_dump(mode="json", context=FOR_ITS_OWN_FILE)
        write_json(path, {"format": self.format, **content})

    @classmethod
    def read_file(cls, path: Path) -> Self:
        stored = read_versioned(path, cls.format)
        if stored.pop("format") == format_1.FORMAT:
            stored = format_1.completed(cls, stored)
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            if first["type"] in ("extra_forbidden", "literal_error"):
                raise InputError(
                    f"{path} has {key}: {first['input']!r}, which this release does not know. "
                    "Upgrade jhu-robust."
                ) from error
            raise damage(path, error) from error
