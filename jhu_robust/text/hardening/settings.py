"""The parts of hardening."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from jhu_robust.errors import InputError, suggestion
from jhu_robust.settings import Settings, listed
from jhu_robust.text.casing import LineCase


class HardenSettings(Settings):
    """Each part can be switched off. docs/pretrained.md says what each one gains."""

    spans: bool = True
    """Links, names, emoji and markup are kept from the model, and put back into its translation."""
    characters: bool = True
    """Characters that the model's vocabulary lacks are replaced by plain ones, or carried over."""
    case: bool = True
    """Text in upper or lower case is given its ordinary case."""
    spelling: bool = True
    """Misspelt words are corrected from a list of word frequencies."""
    chat: bool = True
    """Abbreviations such as `idk` are written out."""
    punctuation: bool = True
    """Spaces around punctuation are put right, and a sentence without a stop is given one."""
    sentences: bool = True
    """Each sentence is translated on its own."""
    retry: bool = True
    """A sentence whose translation is empty, loops or copies it is translated again in another way."""
    keep_case: Annotated[tuple[LineCase, ...], BeforeValidator(listed)] = ("upper",)
    """A sentence that is all in one of these cases has its translation put into the same case."""

    def for_training(self) -> "HardenSettings":
        """Only the parts that shape training text, so that a change to another trains nothing again."""
        return HardenSettings(**self.model_dump(include={"spans", "characters", "case", "spelling", "chat"}))


PARTS = tuple(name for name, field in HardenSettings.model_fields.items() if field.annotation is bool)


def hardening(asked: bool | Mapping[str, Any]) -> HardenSettings | None:
    """The settings that an argument in Python, or the parts on the command line, stand for."""
    if not isinstance(asked, Mapping):
        return HardenSettings() if asked else None
    for name in set(asked) - set(HardenSettings.model_fields):
        raise InputError(f"Hardening has no part '{name}'. {suggestion(name, PARTS)}")
    try:
        return HardenSettings(**asked)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"Hardening cannot take this value for `{first['loc'][0]}`: {first['msg']}."
        ) from error
