"""The kinds of noise."""

from typing import Annotated, Final, Literal, get_args

from pydantic import Field, NonNegativeInt

from jhu_robust.settings import Settings

SyntheticKind = Literal["all", "delete", "insert", "replace", "switch"]
NoiseKind = Literal[SyntheticKind, "natural"]
Probability = Annotated[float, Field(ge=0.0, le=1.0)]

SYNTHETIC: tuple[SyntheticKind, ...] = get_args(SyntheticKind)
NATURAL: Final = "natural"


class NoiseSettings(Settings):
    kind: NoiseKind = "all"
    prob: Probability = 0.05
    """For each character that the kind can touch; for natural noise, each word of the list."""
    seed: NonNegativeInt = 1
