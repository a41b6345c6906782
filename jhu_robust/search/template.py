"""What a search needs to know of the system that its trials vary."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from jhu_robust.search.trial import Trial


class Template(Protocol):
    def obstacle(self, settings: dict[str, Any]) -> str | None:
        """Why no system can have these settings together, or None if one can."""

    def completed(self, settings: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
        """The settings, sorted, with the system's own value for each further key."""


def keys_of(trials: Iterable[Trial], further: Iterable[str] = ()) -> set[str]:
    return {*further, *(key for trial in trials for key in trial.all_settings)}


def with_same_keys(trials: Sequence[Trial], keys: Iterable[str], template: Template) -> list[Trial]:
    """Trials from other spaces become comparable once each has a value for every key that any has."""
    keys, complete = keys_of(trials, keys), []
    for trial in trials:
        whole = template.completed(trial.all_settings, keys)
        implied = {key: value for key, value in whole.items() if key not in trial.settings}
        complete.append(replace(trial, implied=implied, vocabulary=vocabulary_of(whole)))
    return complete


def vocabulary_of(settings: dict[str, Any]) -> str:
    """Equal for trials whose perplexities are over the same tokens."""
    shaping = (key for key in settings if key.startswith("text.") or key == "model.max_length")
    return ", ".join(f"{key}={settings[key]}" for key in shaping)
