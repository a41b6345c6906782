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
    """One kind of noise at one level."""

    kind: NoiseKind = "all"
    """What happens to a character or, for `natural`, to a word."""
    prob: Probability = 0.05
    """The level of the noise. Unit: probability for each character, or for each listed word."""
    seed: Seed = 1
    """The seed of the noise."""


class RealisticNoise(Settings):
    """Noise as people type it, drawn afresh for each epoch."""

    share: Probability = 0.3
    """How many of the sentences are noised. The other rates apply only to those. Unit: share."""
    typos: Probability = 0.04
    """How often a letter is dropped, swapped, replaced or followed by another. Unit: probability for each
    letter.
    """
    repeats: Probability = 0.02
    """How often a word has a letter repeated. Unit: probability for each word."""
    natural: Probability = 0.1
    """How often a word in the recipe's `misspellings` is misspelt. Unit: probability for each listed word."""
    kana: Probability = 0.1
    """How often kana change script, get small vowels or are drawn out. Unit: probability for each run of
    kana.
    """
    accents: Probability = 0.3
    """How often a sentence loses its accents. Unit: probability."""
    apostrophes: Probability = 0.2
    """How often a sentence loses its apostrophes. Unit: probability."""
    lower_case: Probability = 0.4
    """How often a sentence is put into lower case. Unit: probability."""
    upper_case: Probability = 0.02
    """How often a sentence and its target are put into upper case. Unit: probability."""
