"""What is searched, and how."""

from math import prod
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from jhu_robust.settings import Count, Settings, listed

Choices = dict[str, tuple[Any, ...]]
"""The values to try, by dotted key such as `model.heads`."""

Sampler = Literal["random", "grid", "tpe"]

_Section = dict[str, Annotated[tuple[Any, ...], BeforeValidator(listed)]]


class Space(Settings):
    """For settings of each section, the values to try. `model.layers` sets both stacks."""

    text: _Section = Field(default_factory=dict)
    model: _Section = Field(default_factory=dict)
    training: _Section = Field(default_factory=dict)

    @property
    def choices(self) -> Choices:
        return {
            f"{section}.{key}": values for section, keys in self for key, values in keys.items() if values
        }

    @property
    def combinations(self) -> int:
        return prod(map(len, self.choices.values()))


class SearchSettings(Settings):
    space: Space = Space()
    trials: int = Field(40, gt=0, le=2000)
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


def vocabulary_of(settings: dict[str, Any]) -> str:
    """Equal for trials whose perplexities are over the same tokens."""
    shaping = (key for key in settings if key.startswith("text.") or key == "model.max_length")
    return ", ".join(f"{key}={settings[key]}" for key in shaping)
