"""The kinds of noise."""

from typing import Annotated, Final, Literal, get_args

from pydantic import Field

from jhu_robust.settings import Seed, Settings

SyntheticKind = Literal["all", "delete", "insert", "replace", "switch"]
NoiseKind = Literal[SyntheticKind, "natural"]
Probability = Annotated[float, Field(ge=0.0, le=1.0)]

SYNTHETIC: tuple[SyntheticKind, ...] = get_args(SyntheticKind)
NATURAL: Final = "natural"


class NoiseSettings(Settings):
    kind: NoiseKind = "all"
    prob: Probability = 0.05
    """For each character that the kind can touch; for natural noise, each word of the list."""
    seed: Seed = 1


class RealisticNoise(Settings):
    """Drawn afresh for each epoch."""

    share: Probability = 0.3
    """Of the sentences. The other values hold within these."""
    typos: Probability = 0.04
    """For each letter, on average."""
    repeats: Probability = 0.02
    """For each word."""
    natural: Probability = 0.1
    """For each word in the recipe's list of misspellings."""
    kana: Probability = 0.1
    """For each run of hiragana or katakana."""
    accents: Probability = 0.3
    """For the sentence, as are the next three."""
    apostrophes: Probability = 0.2
    lower_case: Probability = 0.4
    upper_case: Probability = 0.02
