"""The base of every group of settings."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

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
    """Immutable, and an unknown key is an error.

    Cache keys leave out values that equal their default, so that adding a setting invalidates
    nothing. A default therefore never changes once released.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class StoredSettings(Settings):
    """Kept as a JSON file. Defaults are left out, so a new setting changes no file that does not use it."""

    format: ClassVar[int] = 1

    def write_file(self, path: Path) -> None:
        content = self.model_dump(mode="json", exclude_defaults=True, context=FOR_ITS_OWN_FILE)
        write_json(path, {"format": self.format, **content})

    @classmethod
    def read_file(cls, path: Path) -> Self:
        stored = read_versioned(path, cls.format)
        del stored["format"]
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
