"""What is searched, and how."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from jhu_robust.search.space import Space
from jhu_robust.settings import Count, Settings, listed

Sampler = Literal["random", "grid", "tpe"]

MOST_TRIALS = 2000


def _dotted(entries: Any) -> Any:
    """An entry may have sections, as a recipe has, or dotted keys, as the study shows them."""

    def flat(entry: dict[str, Any]) -> dict[str, Any]:
        sections = {name: keys for name, keys in entry.items() if isinstance(keys, dict)}
        nested = {f"{name}.{key}": value for name, keys in sections.items() for key, value in keys.items()}
        return {key: value for key, value in entry.items() if key not in sections} | nested

    entries = [entries] if entries and isinstance(entries, dict) else listed(entries)
    return [flat(entry) if isinstance(entry, dict) else entry for entry in entries]


class SearchSettings(Settings):
    """What a search varies, and how it draws, stops and continues its trials."""

    space: Space = Space()
    """The settings to vary, each with a list of values or a range."""
    trials: int = Field(40, gt=0, le=MOST_TRIALS)
    """The size of the study, old trials included. No setting is drawn twice. Unit: trials."""
    sampler: Sampler = "random"
    """Which of Optuna's samplers draws the trials."""
    seed: int = Field(1, ge=0, lt=2**32)
    """The seed of the sampler."""
    batch: Count = 8
    """How many trials `tpe` draws at a time. It learns from their BLEU at the first rung. Unit: trials."""
    halving: bool = True
    """Stop poor trials early. `false` trains every trial to its end."""
    rungs: Annotated[
        tuple[Annotated[float, Field(gt=0, lt=1)], ...], BeforeValidator(listed), Field(min_length=1)
    ] = (0.04, 0.08, 0.16, 0.32)
    """The points at which the poorer half of the trials is stopped. Unit: share of the expected length."""
    expected_checkpoints: Count | None = None
    """The expected length of a training. The default is its nearest limit, and at most 7 times `patience`.
    Unit: checkpoints.
    """
    top: Count = 5
    """How many of the best trials go on to stage 2. Unit: trials."""
    ensemble: Count = 4
    """The size of the final ensemble. 1 makes none. Unit: systems."""
    enqueue: Annotated[
        tuple[dict[str, Any], ...], BeforeValidator(_dotted), Field(max_length=MOST_TRIALS)
    ] = ()
    """Hand-picked settings. They count towards `trials`, and are never stopped early."""
