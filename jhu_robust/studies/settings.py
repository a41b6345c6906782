"""What each study varies and measures. The defaults are the paper's."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from jhu_robust.engines.settings import Layers
from jhu_robust.search.space import Space
from jhu_robust.settings import Seed, Settings, listed
from jhu_robust.text.noise.settings import NATURAL, SYNTHETIC, NoiseKind, Probability, SyntheticKind
from jhu_robust.text.settings import TokenizerName

CHARACTERS = "characters"
CHARACTERS_PER_TOKEN = 5
"""A character model's length limits are this many times those of a model of subwords."""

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
    """`characters` and vocabulary sizes, each of which gets a system. Without any, the system is studied as
    it is. Unit: subwords.
    """


class VocabularyStudy(Study):
    seeds: int = Field(1, gt=0, le=100)
    """How often each system is trained. The report gives the mean and the standard deviation. Unit:
    trainings.
    """


class NoisedTraining(Study):
    kinds: Annotated[_Kinds, Field(min_length=1)] = SYNTHETIC
    """The kinds of noise to train on. Each such system is tested on each kind."""
    prob: Probability = 0.05
    """The level of the noise. Unit: probability for each character."""


class NoiseStudy(Study):
    kinds: _Kinds = SYNTHETIC
    """The kinds of synthetic noise to test under."""
    levels: _Levels = tuple(percent / 100 for percent in range(1, 11))
    """The levels of synthetic noise. Unit: probability for each character."""
    natural: Path | None = None
    """A list in which each line has a word and its misspellings."""
    natural_catalogue: str | None = None
    """The name of such a list in the catalogue."""
    natural_levels: _Levels = tuple(percent / 100 for percent in range(10, 101, 10))
    """The levels of natural noise. Unit: probability for each listed word."""
    seed: Seed = 1
    """The seed of the noise."""
    training: NoisedTraining | None = None
    """Also train systems on noised sources."""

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
    """The corpora that the test sets are compared with. The default is those that the system trains on."""
    tokenizer: TokenizerName | None = None
    """What splits the text into words. The default is KyTea for Japanese, and otherwise Moses."""
    estimator: Literal["auto", "kenlm", "built-in"] = "auto"
    """What estimates the 4-gram model. `auto` is KenLM where `lmplz` is on the path."""


class DepthStudy(Study):
    layers: Annotated[tuple[Layers, ...], *_LIST, Field(min_length=1)] = (6, 12, 16, 20, 24, 28, 32)
    """The depths of the encoder to try. Unit: layers."""
    architectures: Annotated[tuple[Architecture, ...], *_LIST, Field(min_length=1)] = get_args(Architecture)
    """Post-norm, pre-norm, or pre-norm with transparent attention."""
    post_layers: Annotated[tuple[Layers, ...], *_LIST] = ()
    """Other depths for post-norm, which fails early. Unit: layers."""
    tune: Space | None = None
    """A space that replaces the studies' own `tune` for this study."""


class StudySettings(Settings):
    """The studies of one system."""

    test: str | None = None
    """The test set of the studies. The default is the first."""
    tune: Annotated[Space, BeforeValidator(lambda value: value or {})] = Space()
    """A space of lists. Every combination is trained for each vocabulary, and the best on validation data is
    kept.
    """
    character_tune: Space | None = None
    """A space that replaces `tune` for characters, which need more updates to see the text as often."""
    character_length: int = Field(CHARACTERS_PER_TOKEN, gt=0, le=100)
    """The length limits of a character model. Unit: multiple of the studied system's limits."""
    vocabulary: VocabularyStudy | None = None
    """Compare characters with several vocabulary sizes."""
    noise: NoiseStudy | None = None
    """Measure how BLEU falls under noise."""
    domains: DomainStudy | None = None
    """Measure how far each test set is from the training text."""
    depth: DepthStudy | None = None
    """Compare deep encoders."""
