"""A system's folder, and `system.json`, which says what is in it."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from jhu_robust.engines import DecodingSettings, ModelSettings
from jhu_robust.errors import InputError
from jhu_robust.settings import Settings, StoredSettings
from jhu_robust.text.casing import LineCase
from jhu_robust.text.settings import RareWordCure

_FILE = "system.json"

Backend = Literal["auto", "sockeye", "ctranslate2"]

TEXT = "text"
EXPORTED = "ctranslate2"


def model_folder(index: int) -> str:
    return f"models/{index + 1}"


def member_folder(index: int) -> str:
    return f"members/{index + 1}"


class CombinationSettings(Settings):
    method: Literal["mbr", "rescore"] = "mbr"
    candidates: PositiveInt | None = None
    """From each member. By default the whole beam."""


class Description(StoredSettings):
    name: str
    engine: str
    models: tuple[ModelSettings, ...] = Field(min_length=1)
    decoding: DecodingSettings
    exported: bool = False
    """Whether it has a copy of its model for CTranslate2."""
    backend: Backend = "auto"
    int8: bool = False
    """With `backend`, how it decodes unless it is told otherwise."""
    tag: str | None = None
    """It goes before every source."""
    keep_case: tuple[LineCase, ...] = ("upper", "lower")
    """Under inline casing, a line that is all in one of these is translated into it."""
    rare_words: tuple[RareWordCure, ...] = ("mend", "copy")
    """What it does with them, if it has a lexicon."""
    combination: CombinationSettings | None = None
    members: int = Field(0, ge=0, le=1000)
    """Of a combination. Each is a system, and `models` lists the models of them all."""

    def write(self, folder: Path) -> None:
        self.write_file(folder / _FILE)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _FILE).is_file()

    @classmethod
    def read(cls, folder: Path) -> "Description":
        if not cls.is_in(folder):
            inside = [path.parent for path in sorted(folder.glob(f"systems/*/{_FILE}"))]
            hint = f"Try {inside[0]}." if inside else "A run keeps its systems in work/RECIPE-SCALE/systems/."
            raise InputError(f"{folder} is not a system: it has no {_FILE}. {hint}")
        _refuse_links_outside(folder)
        return cls.read_file(folder / _FILE)


def _refuse_links_outside(folder: Path) -> None:
    """A system may come from anyone, and what it holds is copied into runs and shown in errors."""
    root = folder.resolve()
    for path in root.rglob("*"):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
            raise InputError(
                f"{folder / path.relative_to(root)} is a link that leads out of the system's folder. "
                "If you trust it, use a copy without links: cp -rL."
            )
