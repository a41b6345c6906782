"""The base of every group of settings."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from jhu_robust import format_1
from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned, write_json
from jhu_robust.languages import Pair
from jhu_robust.limits import LARGEST_COUNT, LARGEST_NUMBER, LARGEST_SEED
from jhu_robust.records import damage

FOR_ITS_OWN_FILE = {"is_stored": True}
"""The context in which settings are dumped for their own file. Any other dump leaves secrets out."""


def listed(value: Any) -> Any:
    """Lets one value stand for a list of one."""
    return [value] if isinstance(value, str) else value or []


def _valid_pair(text: str) -> str:
    try:
        return str(Pair.parse(text))
    except InputError as error:
        raise ValueError(str(error)) from error


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Count = Annotated[int, Field(gt=0, le=LARGEST_COUNT)]
CountOrZero = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]
Amount = Annotated[float, Field(gt=0, le=LARGEST_NUMBER)]
AmountOrZero = Annotated[float, Field(ge=0, le=LARGEST_NUMBER)]
Seed = Annotated[int, Field(ge=0, le=LARGEST_SEED)]
PairText = Annotated[str, AfterValidator(_valid_pair)]


class Settings(BaseModel):
    """Immutable, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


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
