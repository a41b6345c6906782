"""What a recipe can say. docs/recipes.md is the reference."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from jhu_robust.corpus import CleaningSettings
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.engines import DecodingSettings, ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.errors import InputError
from jhu_robust.filtering import PassSettings, SelectionSettings
from jhu_robust.filtering.scoring import PAIR_SCORERS
from jhu_robust.filtering.settings import DUAL_CROSS_ENTROPY
from jhu_robust.filtering.steps import SHARD_PAIRS
from jhu_robust.limits import LARGEST_BEAM
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.registry import STANDARD_METRICS, further_metrics
from jhu_robust.results.scores import Role
from jhu_robust.search import SearchSettings
from jhu_robust.settings import (
    AmountOrZero,
    Count,
    Names,
    PairText,
    Settings,
    listed,
)
from jhu_robust.studies.settings import StudyName, StudySettings
from jhu_robust.submission import SubmissionFormat
from jhu_robust.submission.problems import Refusal
from jhu_robust.submission.writing import require_system_name
from jhu_robust.system import Backend
from jhu_robust.system.description import CombinationSettings
from jhu_robust.system.kinds import TRANSLATORS, recipe_kinds
from jhu_robust.text import SamplingSettings, TextSettings
from jhu_robust.text.casing import LineCase
from jhu_robust.text.hardening.settings import HardenSettings
from jhu_robust.text.kytea import KyTeaSettings
from jhu_robust.text.noise import NoiseSettings, RealisticNoise, SyntheticKind
from jhu_robust.text.noise.settings import Probability
from jhu_robust.text.settings import RareWordTreatment
from jhu_robust.workflow import Budget

NAME = re.compile(r"\w[\w+-]*")
"""What a name may hold, since it becomes part of a path."""
WITH_PRESETS = ("text", "model", "training", "decoding")
"""These sections are also the defaults of every system."""

SPACE = ("search", "space")
"""It takes a preset too."""

ENSEMBLE = "ensemble"
"""The name of a search's ensemble."""

ALL = "all"
"""In `only`, every system."""

_KINDS = ("train", "ensemble", "combine", "folder", "based_on", "outputs")
_NEEDS = {
    "weights": "train",
    "mix": "continue_from",
    "mix_from": "mix",
    "interpolate": "continue_from",
    "method": "combine",
    "candidates": "combine",
}
_Part = TypeVar("_Part", bound=Settings)


def part(section: Settings, wanted: type[_Part]) -> _Part:
    """The share of a recipe's section that one package owns."""
    return wanted(**{name: getattr(section, name) for name in wanted.model_fields})


def _switch(value: Any) -> Any:
    """Lets `true` stand for a section with its defaults."""
    return {"true": {}, "false": None}.get(str(value).lower(), value)


def _shares(value: Any) -> Any:
    return {"true": (0.25, 0.5, 0.75, 1.0), "false": ()}.get(str(value).lower(), listed(value))


def _refused_by(look_up: Callable[[Any], object]) -> AfterValidator:
    """Has the function's InputError reported with the file and line of the key."""

    def validate(value: Any) -> Any:
        try:
            look_up(value)
        except InputError as error:
            raise ValueError(str(error)) from error
        return value

    return AfterValidator(validate)


class CorpusSection(CorpusSettings):
    filter: Annotated[SelectionSettings | None, BeforeValidator(_switch)] = None
    """What it sets overrides the recipe's `filtering`."""
    allow_overlap: bool = False
    """For a validation or test set: cleaning leaves its pairs in the training text."""
    tag: str | None = None
    """It goes before each source, for the systems whose `text.tags` lists it."""
    back_translate: str | None = None
    """A system. Its twin in the other direction writes this corpus's sources."""


class MisspellingsSection(Settings):
    """A list of source words and their misspellings."""

    file: Path | None = None
    catalogue: str | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.file) == bool(self.catalogue):
            raise ValueError("give either `file` or `catalogue`")
        return self


class CardSection(Settings):
    systems: Names = Field(min_length=1)
    """The first is the subject, whose worst segments are set beside the second's."""
    test: str | None = None
    """By default the first test set."""
    raw: str | None = None
    """With `normalized`, two test sets: real noisy text, and the same after someone has mended it."""
    normalized: str | None = None

    @model_validator(mode="after")
    def _has_both_forms(self) -> Self:
        if bool(self.raw) != bool(self.normalized):
            raise ValueError("`raw` and `normalized` go together")
        return self


class FilteringSection(PassSettings, SelectionSettings):
    scorer: str | None = None
    """A system. Its twin in the other direction is trained with the same settings."""
    reverse_scorer: Path | None = None
    """A stored system, in place of that twin."""
    shard_pairs: Count = SHARD_PAIRS
    method: Annotated[str, _refused_by(PAIR_SCORERS.__getitem__)] = DUAL_CROSS_ENTROPY
    """The name of the pair scorer."""

    @property
    def needs_systems(self) -> bool:
        return PAIR_SCORERS[self.method].needs_systems


class PublishedSection(Settings):
    source: str
    bleu: dict[str, dict[str, float]]
    """By system and test set."""


class TextSection(TextSettings):
    learn_from: Names = ()
    """Corpora. By default those that the system trains on."""


class TrainingNoise(NoiseSettings):
    """Added to the sources once."""

    kind: SyntheticKind = "all"


class TrainingSection(StoppingSettings, TrainingSettings):
    sampling: Annotated[SamplingSettings | None, BeforeValidator(_switch)] = None
    noise: TrainingNoise | None = None
    fresh_noise: Annotated[RealisticNoise | None, BeforeValidator(_switch)] = None
    placeholders: Probability = 0.05
    """Under `text.protect`, the share of pairs that are given one to learn from."""
    lora_rank: int | None = Field(None, gt=0, le=4096)
    """For a pretrained model: only additions of this rank to its matrices are trained."""


class DecodingSection(DecodingSettings):
    # The limits stand here, so that a system that was stored with a larger value still opens.
    beam: int = Field(5, gt=0, le=LARGEST_BEAM)
    length_penalty: float = Field(1.0, ge=0, le=10)
    backend: Backend = "auto"
    int8: bool = False
    tag: str | None = None
    keep_case: Annotated[tuple[LineCase, ...], BeforeValidator(listed)] = ("upper", "lower")
    rare_words: Annotated[tuple[RareWordTreatment, ...], BeforeValidator(listed)] = ("mend", "copy")


class ScoringSection(ScoringSettings):
    baseline: str | None = None
    """By default the first system."""
    choose_on: Names = ()
    """Validation sets whose mean BLEU picks the best system. By default the in-domain ones."""
    max_general_loss: AmountOrZero = 0.5
    """The BLEU that a second stage may cost on a general validation set."""
    metrics: Annotated[Names, _refused_by(further_metrics)] = STANDARD_METRICS
    """The metrics of the test sets. BLEU and chrF are always among them."""


class SearchSection(SearchSettings):
    enabled: bool = False
    stage_1: str | None = None
    """The system that each trial varies. By default the first that is trained from the start."""
    stage_2: str | None = None
    """How the best trials are continued. By default the first system that continues stage 1."""
    stage_2_inherits: bool = True
    """Whether stage 2 takes over a trial's drawn training settings, apart from those that it sets itself."""

    @property
    def size(self) -> int:
        drawn = self.space.combinations if self.space.dimensions else 0
        return max(len(self.enqueue), min(self.trials, len(self.enqueue) + drawn))


class HeldOut(Settings):
    in_domain: Names = Field((), alias="in-domain")
    general: Names = ()

    @property
    def roles(self) -> dict[str, Role]:
        in_domain: dict[str, Role] = dict.fromkeys(self.in_domain, "in-domain")
        general: dict[str, Role] = dict.fromkeys(self.general, "general")
        return in_domain | general


class SystemSection(CombinationSettings):
    """Beside these keys it may have the name of a registered translator, with that translator's options."""

    model_config = ConfigDict(extra="allow")

    label: str | None = None
    """What the report calls it, beside its name."""
    optional: bool = False
    """Made only where `only` names it, or another system needs it."""
    against: str | None = None
    """The system that it should improve on. By default the one it continues, else the baseline."""
    train: Names = ()
    weights: dict[str, Annotated[float, Field(gt=0, le=10**6)]] = Field(default_factory=dict)
    """How often an epoch holds each pair of a corpus."""
    continue_from: str | None = None
    mix: float = Field(0.0, ge=0, le=10**6)
    """Pairs from the earlier stages' corpora for each of its own, drawn afresh for each epoch."""
    mix_from: Names = ()
    """The corpora to mix in, in place of those. A pretrained model's own training text is not at hand."""
    interpolate: Annotated[tuple[Probability, ...], BeforeValidator(_shares)] = ()
    """The shares of its own weights to try, against those that it started from."""
    ensemble: Names = ()
    combine: Names = ()
    folder: Path | None = None
    based_on: str | None = None
    """Another system, which this one is but for its `decoding` and `harden`."""
    outputs: dict[str, Path] = Field(default_factory=dict)
    """Files of translations that were made elsewhere, by test set, validation set or submission."""
    reversed: bool = False
    """It translates in the other direction, and is there only to back-translate."""
    harden: Annotated[HardenSettings | None, BeforeValidator(_switch)] = None
    """By default a system is hardened as the one that it is built on."""
    validate_on: Names = ()
    """For early stopping. By default every validation set."""
    average: Count = 1
    text: TextSection = TextSection()
    model: ModelSettings = ModelSettings()
    training: TrainingSection = TrainingSection()
    decoding: DecodingSection = DecodingSection()

    @property
    def kind(self) -> str:
        """The key that says what kind of system this is."""
        return "continue_from" if self.continue_from else self._kind_keys[0]

    def options(self) -> Settings:
        """The options of a registered translator. Raises ValidationError."""
        return TRANSLATORS[self.kind].Options.model_validate((self.model_extra or {})[self.kind])

    @property
    def _kind_keys(self) -> list[str]:
        registered = [key for key, options in (self.model_extra or {}).items() if options is not None]
        return [key for key in _KINDS if getattr(self, key)] + registered

    def written(self) -> dict[str, Any]:
        """The keys with which a recipe makes this system, as JSON."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"optional"})

    def weight(self, corpus: str) -> float:
        return self.weights.get(corpus, 1.0)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        for key in self.model_extra or ():
            if key not in recipe_kinds():
                raise ValueError(f"`{key}` is not a key of a system")
        if len(kinds := self._kind_keys) != 1:
            *others, last = (f"`{key}`" for key in (*_KINDS, *recipe_kinds()))
            raise ValueError(f"a system needs exactly one of {', '.join(others)} and {last}")
        given = {name for name in self.model_fields_set if getattr(self, name)}
        for key, needed in _NEEDS.items():
            if key in given and needed not in given:
                raise ValueError(f"`{key}` goes with `{needed}`")
        if self.reversed and kinds[0] in ("train", "ensemble", "combine", "based_on", "outputs"):
            raise ValueError(
                "`reversed` is for a system from outside, such as a pretrained model or a command"
            )
        if self.outputs and self.harden:
            raise ValueError("`harden` cannot go with `outputs`, which are translated already")
        if not self.train:
            kind, unused = kinds[0], {"continue_from", "validate_on", "average", "text", "model", "training"}
        else:
            kind, unused = "continue_from", {"text", "model"} if self.continue_from else set()
        if extra := sorted(unused & given):
            reason = (
                "takes it from the system it names"
                if kind in (*_KINDS, "continue_from")
                else "trains nothing"
            )
            raise ValueError(f"`{extra[0]}` cannot go with `{kind}`, which {reason}")
        return self


class SubmissionSection(Settings):
    source: Path | None = None
    catalogue: str | None = None
    corpus: str | None = None
    system: str = "best"
    name: Annotated[str, _refused_by(require_system_name)] | None = None
    """What the system is called in the submitted files."""
    formats: Annotated[tuple[SubmissionFormat, ...], BeforeValidator(listed), Field(min_length=1)] = ("sgm",)
    allow: Annotated[tuple[Refusal, ...], BeforeValidator(listed)] = ()
    """The refusals of ours to overrule."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.source, self.catalogue, self.corpus))) != 1:
            raise ValueError("a submission needs either `source`, a file, or `catalogue` or `corpus`")
        return self


class RecipeFile(Settings):
    """A recipe's keys, once `extends`, the scale, presets and overrides have been applied."""

    pair: PairText
    engine: Literal["sockeye", "mxnet"] = "sockeye"
    corpora: dict[str, CorpusSection]
    cleaning: CleaningSettings = CleaningSettings()
    filtering: FilteringSection = FilteringSection()
    validation: HeldOut
    tests: HeldOut
    text: TextSection = TextSection()
    model: ModelSettings = ModelSettings()
    training: TrainingSection = TrainingSection()
    decoding: DecodingSection = DecodingSection()
    systems: dict[str, SystemSection] = Field(min_length=1)
    only: Names = ()
    """The systems to make. By default those that are not optional."""
    search: SearchSection = SearchSection()
    studies: dict[str, StudySettings] = Field(default_factory=dict)
    """By the system that is studied."""
    only_studies: Annotated[tuple[StudyName, ...], BeforeValidator(listed)] = ()
    kytea: KyTeaSettings = KyTeaSettings()
    misspellings: MisspellingsSection | None = None
    card: CardSection | None = None
    scoring: ScoringSection = ScoringSection()
    published: PublishedSection | None = None
    submissions: dict[str, SubmissionSection] = Field(default_factory=dict)
    resources: Budget = Budget()
