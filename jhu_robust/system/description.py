"""A system's folder, and `system.json`, which says what is in it."""

from pathlib import Path

from pydantic import Field, ValidationError

from jhu_robust.engines import DecodingSettings, ModelSettings
from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned, write_json
from jhu_robust.settings import Settings

_FORMAT = 1
_FILE = "system.json"

TEXT = "text"
EXPORTED = "ctranslate2"


def model_folder(index: int) -> str:
    return f"models/{index + 1}"


class Description(Settings):
    name: str
    engine: str
    models: tuple[ModelSettings, ...] = Field(min_length=1)
    decoding: DecodingSettings

    def write(self, folder: Path) -> None:
        write_json(folder / _FILE, {"format": _FORMAT, **self.model_dump(mode="json")})

    @classmethod
    def read(cls, folder: Path) -> "Description":
        if not (folder / _FILE).is_file():
            inside = [path.parent for path in sorted(folder.glob(f"systems/*/{_FILE}"))]
            hint = f"Try {inside[0]}." if inside else "A run keeps its systems in work/RECIPE-SCALE/systems/."
            raise InputError(f"{folder} is not a system: it has no {_FILE}. {hint}")
        stored = read_versioned(folder / _FILE, _FORMAT)
        del stored["format"]
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            raise InputError(f"{folder / _FILE} is damaged: {key}: {first['msg']}") from error
