"""A system's folder, and `system.json`, which says what is in it."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializationInfo, field_serializer, model_validator

from jhu_robust.engines.settings import DecodingSettings, ModelSettings, Sampling
from jhu_robust.errors import InputError
from jhu_robust.files import make_private
from jhu_robust.limits import MOST_CANDIDATES
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.settings import FOR_ITS_OWN_FILE, Names, PairText, Settings, StoredSettings, switch
from jhu_robust.system.arguments import without_arguments
from jhu_robust.text.settings import Hardening, LineCase, RareWordTreatment

DESCRIPTION_FILE = "system.json"

Backend = Literal["auto", "sockeye", "ctranslate2"]

TEXT = "text"
EXPORTED = "ctranslate2"
TERMS = "terms.jsonl"
DICTIONARY = "dictionary"
EXAMPLES = "examples"


def model_folder(index: int) -> str:
    return f"models/{index + 1}"


def member_folder(index: int) -> str:
    return f"members/{index + 1}"


def option_file(option: str, file: Path) -> str:
    return f"files/{option}/{file.name}"


class CombinationSettings(Settings):
    method: Literal["mbr", "rescore"] = "mbr"
    """How `combine` chooses: by minimum Bayes risk, or by the members' mean log-probability per character."""
    candidates: int | None = Field(None, gt=0, le=MOST_CANDIDATES)
    """How much each member of `combine` offers. The default is its whole beam, 32 samples, or all that its
    files hold. With `outputs`, how many lines in a row belong to each source. Unit: translations.
    """
    sample: Annotated[Sampling | None, BeforeValidator(switch)] = None
    """The members of `combine` draw their translations at random, if they can. `true` takes the defaults."""
    metric: str = "chrf"
    """The metric by which `mbr` compares the translations."""


class Description(StoredSettings):
    name: str
    engine: str = ""
    """The engine that trained its Sockeye models, if it has any."""
    models: tuple[ModelSettings, ...] = ()
    decoding: DecodingSettings
    exported: bool = False
    """Whether it has a copy of its model for CTranslate2."""
    backend: Backend = "auto"
    int8: bool = False
    """With `backend`, how it decodes unless it is told otherwise."""
    tag: str | None = None
    """This tag is put before every source sentence."""
    keep_case: tuple[LineCase, ...] = ("upper", "lower")
    """A line that is all in one of these cases is translated into it, where a stage evens case out."""
    rare_words: tuple[RareWordTreatment, ...] = ("mend", "copy")
    """What it does with them, if it has a lexicon."""
    harden: Hardening = None
    stages: Names = ()
    """The stages that other packages add."""
    has_terms: bool = False
    looks_up_below: int | None = None
    """It has a dictionary, for the words that its training text has less often than this."""
    combination: CombinationSettings | None = None
    scoring: ScoringSettings | None = None
    """The tokeniser and the model of the combination's metric."""
    members: int = Field(0, ge=0, le=1000)
    """How many systems it is built on. In a combination, `models` lists the models of them all."""
    kind: str | None = None
    """The name of its translator, unless that is Sockeye models or a combination."""
    pair: PairText | None = None
    options: dict[str, Any] | None = None
    """The options of that translator. Paths are relative to the system's folder."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.kind and not self.pair:
            raise ValueError("`kind` needs `pair`")
        if self.combination and not self.members:
            raise ValueError("`combination` needs `members`")
        if not (self.kind or self.combination or (self.engine and self.models)):
            raise ValueError("`engine` and `models` are needed")
        return self

    @field_serializer("options")
    def _options_to_dump(self, options: dict[str, Any] | None, info: SerializationInfo) -> Any:
        """A step's settings are recorded in the cache and shown in a dry run, so they lack the arguments."""
        return options if info.context == FOR_ITS_OWN_FILE else without_arguments(options)

    def write(self, folder: Path) -> None:
        if "arguments" in (self.options or {}):
            folder.mkdir(parents=True, exist_ok=True)
            make_private(folder / DESCRIPTION_FILE)
        self.write_file(folder / DESCRIPTION_FILE)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / DESCRIPTION_FILE).is_file()

    @classmethod
    def read(cls, folder: Path) -> "Description":
        if not cls.is_in(folder):
            inside = [path.parent for path in sorted(folder.glob(f"systems/*/{DESCRIPTION_FILE}"))]
            hint = f"Try {inside[0]}." if inside else "A run keeps its systems in work/RECIPE-SCALE/systems/."
            if not folder.parent.exists():
                hint += " A model on Hugging Face is written hf:NAME."
            raise InputError(f"{folder} is not a system: it has no {DESCRIPTION_FILE}. {hint}")
        _refuse_links_outside(folder)
        return cls.read_file(folder / DESCRIPTION_FILE)


def _refuse_links_outside(folder: Path) -> None:
    """A system may come from anyone, and what it holds is copied into runs and shown in errors."""
    root = folder.resolve()
    for path in root.rglob("*"):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
            raise InputError(
                f"{folder / path.relative_to(root)} is a link that leads out of the system's folder. "
                "If you trust it, use a copy without links: cp -rL."
            )
