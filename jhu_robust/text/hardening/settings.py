"""The parts of hardening."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError

from jhu_robust.errors import InputError, suggestion
from jhu_robust.settings import Settings, listed
from jhu_robust.text.casing import LineCase


class HardenSettings(Settings):
    """The parts of hardening, each of which can be switched off."""

    spans: bool = True
    """Keep links, names, emoji and markup from the model, and put them back into its translation."""
    characters: bool = True
    """Replace characters that the model's vocabulary lacks by plain ones, or carry them over."""
    case: bool = True
    """Give text that is all in one case its ordinary case."""
    spelling: bool = True
    """Correct misspelt words from a list of word frequencies."""
    chat: bool = True
    """Write out abbreviations such as `idk`."""
    punctuation: bool = True
    """Mend the spaces around punctuation, and add a missing full stop."""
    sentences: bool = True
    """Translate each sentence on its own."""
    retry: bool = True
    """Translate a sentence in another way if its translation is empty, loops or copies it."""
    keep_case: Annotated[tuple[LineCase, ...], BeforeValidator(listed)] = ("upper",)
    """If a sentence is all in one of these cases, put its translation into the same case."""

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
