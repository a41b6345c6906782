"""What each study varies and measures. The defaults are the paper's."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from jhu_robust.engines.settings import Layers
from jhu_robust.search.space import Space
from jhu_robust.settings import Seed, Settings, listed
from jhu_robust.text.noise import NATURAL, SYNTHETIC, NoiseKind, SyntheticKind
from jhu_robust.text.noise.settings import Probability
from jhu_robust.text.settings import TokenizerName

CHARACTERS = "characters"

StudyName = Literal["vocabulary", "noise", "domains", "depth"]
Architecture = Literal["post", "pre", "transparent"]
"""`transparent` is pre-norm with transparent attention."""

STUDY_NAMES: tuple[StudyName, ...] = get_args(StudyName)


def _vocabulary(value: Any) -> str:
    text = str(value)
    if text != CHARACTERS and not (text.isascii() and text.isdecimal() and int(text)):
        raise ValueError(f"a vocabulary is `{CHARACTERS}` or a size such as 5000, not '{text}'")
    return text.lstrip("0")


def _distinct(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(values)) < len(values):
        raise ValueError("lists a value twice")
    return values


_LIST = BeforeValidator(listed), AfterValidator(_distinct)

Vocabularies = Annotated[tuple[Annotated[str, BeforeValidator(_vocabulary)], ...], *_LIST]
_Kinds = Annotated[tuple[SyntheticKind, ...], *_LIST]
_Levels = Annotated[tuple[Probability, ...], *_LIST, Field(min_length=2)]


class Study(Settings):
    vocabularies: Vocabularies = ()
    """Without any, the system is taken as it is."""


class VocabularyStudy(Study):
    seeds: int = Field(1, gt=0, le=100)


class NoisedTraining(Study):
    kinds: Annotated[_Kinds, Field(min_length=1)] = SYNTHETIC
    prob: Probability = 0.05


class NoiseStudy(Study):
    kinds: _Kinds = SYNTHETIC
    levels: _Levels = tuple(percent / 100 for percent in range(1, 11))
    natural: Path | None = None
    """A list of words and their misspellings."""
    natural_catalogue: str | None = None
    natural_levels: _Levels = tuple(percent / 100 for percent in range(10, 101, 10))
    seed: Seed = 1
    training: NoisedTraining | None = None

    def levels_by_kind(self, has_word_list: bool) -> dict[NoiseKind, tuple[float, ...]]:
        levels: dict[NoiseKind, tuple[float, ...]] = dict.fromkeys(self.kinds, tuple(sorted(self.levels)))
        if has_word_list:
            levels[NATURAL] = tuple(sorted(self.natural_levels))
        return levels

    @model_validator(mode="after")
    def _measures_something(self) -> Self:
        if not (self.kinds or self.natural or self.natural_catalogue):
            raise ValueError("give some `kinds`, or a word list as `natural`")
        return self


class DomainStudy(Study):
    train: Annotated[tuple[str, ...], *_LIST] = ()
    """The corpora that test sets are compared with. By default those that the system trains on."""
    tokenizer: TokenizerName | None = None
    """What makes a word. By default KyTea for Japanese, and else Moses."""
    estimator: Literal["auto", "kenlm", "built-in"] = "auto"


class DepthStudy(Study):
    layers: Annotated[tuple[Layers, ...], *_LIST, Field(min_length=1)] = (6, 12, 16, 20, 24, 28, 32)
    architectures: Annotated[tuple[Architecture, ...], *_LIST, Field(min_length=1)] = get_args(Architecture)
    post_layers: Annotated[tuple[Layers, ...], *_LIST] = ()
    """Other depths for post-norm, which fails early."""
    tune: Space | None = None
    """In place of the studies' own."""


class StudySettings(Settings):
    """The studies of one system."""

    test: str | None = None
    """By default the first test set."""
    tune: Annotated[Space, BeforeValidator(lambda value: value or {})] = Space()
    """Every combination is trained for each vocabulary, and the best on validation data is kept."""
    character_length: int = Field(5, gt=0, le=100)
    """How many times a character model's length limits are the system's."""
    vocabulary: VocabularyStudy | None = None
    noise: NoiseStudy | None = None
    domains: DomainStudy | None = None
    depth: DepthStudy | None = None
