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
    space: Space = Space()
    trials: int = Field(40, gt=0, le=MOST_TRIALS)
    sampler: Sampler = "random"
    seed: int = Field(1, ge=0, lt=2**32)
    batch: Count = 8
    """TPE draws this many trials at a time."""
    halving: bool = True
    rungs: Annotated[
        tuple[Annotated[float, Field(gt=0, lt=1)], ...], BeforeValidator(listed), Field(min_length=1)
    ] = (0.04, 0.08, 0.16, 0.32)
    """As shares of the expected length of a training."""
    expected_checkpoints: Count | None = None
    top: Count = 5
    """Trials that go on to stage 2."""
    ensemble: Count = 4
    enqueue: Annotated[
        tuple[dict[str, Any], ...], BeforeValidator(_dotted), Field(max_length=MOST_TRIALS)
    ] = ()
    """Hand-picked settings. They count towards `trials`, and are never stopped early."""
