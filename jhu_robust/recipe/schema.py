"""What a recipe can say, beside the keys of its systems. docs/reference/keys.md is generated from it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from jhu_robust.corpus import CleaningSettings
from jhu_robust.corpus.settings import CorpusSettings
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.filtering import EncoderSettings, PairScorer, PassSettings, SelectionSettings
from jhu_robust.filtering.scoring import PAIR_SCORERS
from jhu_robust.filtering.settings import DUAL_CROSS_ENTROPY
from jhu_robust.filtering.steps import SHARD_PAIRS
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.registry import STANDARD_METRICS, further_metrics
from jhu_robust.metrics.settings import MODEL_SETTINGS
from jhu_robust.recipe.system_section import (
    DecodingSection,
    MetricName,
    SystemSection,
    TextSection,
    TrainingSection,
)
from jhu_robust.results.scores import Breakdown, Role
from jhu_robust.search.space import SearchSettings
from jhu_robust.settings import AmountOrZero, Count, Names, PairText, Settings, listed, refused_by, switch
from jhu_robust.studies.settings import StudyName, StudySettings
from jhu_robust.submission import SubmissionFormat
from jhu_robust.submission.problems import Refusal
from jhu_robust.submission.writing import require_system_name
from jhu_robust.text.dictionary.settings import TermsSection
from jhu_robust.text.kytea import KyTeaSettings
from jhu_robust.workflow import Budget

NAME = re.compile(r"\w[\w+-]*")
"""What a name may hold, since it becomes part of a path."""
WITH_PRESETS = ("text", "model", "training", "decoding")
"""These sections are also the defaults of every system."""

SPACE = ("search", "space")
"""It takes a preset too."""

ENSEMBLE = "ensemble"
"""The name of a search's ensemble."""
ONE_VOCABULARY_ENSEMBLE = "one-vocabulary-ensemble"
"""Where the members of that ensemble differ in their vocabularies, this one has the best that do not."""

ALL = "all"
"""In `only`, every system."""

MODEL_KEYS = (("filtering", "model"), *(("scoring", key) for key in MODEL_SETTINGS))
"""Each holds a name on Hugging Face, or a folder."""

MetricNames = Annotated[Names, refused_by(further_metrics)]


class CorpusSection(CorpusSettings):
    filter: Annotated[SelectionSettings | None, BeforeValidator(switch)] = None
    """Filter this corpus. It is `true`, or a selection that overrides the one in `filtering`."""
    allow_overlap: bool = False
    """For a validation or test set: leave its pairs in the training text."""
    tag: str | None = None
    """A token that goes before each source, for the systems whose `text.tags` lists it."""
    back_translate: str | None = None
    """A system. It is made in the other direction too, and that twin writes the sources of this corpus."""


class MisspellingsSection(Settings):
    """A list of source words and their misspellings."""

    file: Path | None = None
    """A file in which each line has a source word and its misspellings."""
    catalogue: str | None = None
    """The name of such a list in the catalogue."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.file) == bool(self.catalogue):
            raise ValueError("give either `file` or `catalogue`")
        return self


def _or_false(value: Any) -> Any:
    return False if str(value).lower() == "false" else value


class CardSection(Settings):
    systems: Names = Field(min_length=1)
    """The systems on the card. The worst segments of the first are set beside those of the second."""
    test: str | None = None
    """The test set that is noised. The default is the first."""
    raw: str | None = None
    """A test set of real noisy text. It goes with `normalized`."""
    normalized: str | None = None
    """A test set with the same text, after someone has mended it."""
    metrics: MetricNames | None = None
    """Each of these metrics gets a table with intervals and paired tests. The default is those that `scoring`
    adds.
    """
    phemt: Annotated[Literal["test", "all", False] | None, BeforeValidator(_or_false)] = None
    """Which rows of PheMT a ja-en card scores: those of MTNT's `test` set, `all`, or false for none. Rows
    that the recipe trains or validates on are left out. The default is `test` if PheMT is on this machine,
    and a stated value fetches it.
    """

    @model_validator(mode="after")
    def _has_both_forms(self) -> Self:
        if bool(self.raw) != bool(self.normalized):
            raise ValueError("give both `raw` and `normalized`, or neither")
        return self


class FilteringSection(PassSettings, SelectionSettings, EncoderSettings):
    scorer: str | None = None
    """For dual cross-entropy, a system. Its twin in the other direction is trained with the same settings."""
    reverse_scorer: Path | None = None
    """The folder of a stored system, in place of that twin."""
    shard_pairs: Count = SHARD_PAIRS
    """How much is scored in one step. Unit: pairs."""
    method: Annotated[str, refused_by(PAIR_SCORERS.__getitem__)] = DUAL_CROSS_ENTROPY
    """`dual-cross-entropy`, `embedding`, `embedding+dual-cross-entropy`, or a pair scorer of your own."""

    @property
    def pair_scorer(self) -> type[PairScorer]:
        return PAIR_SCORERS[self.method]

    @property
    def needs_systems(self) -> bool:
        return self.pair_scorer.needs_systems


class PublishedSection(Settings):
    source: str
    """The paper that the figures come from."""
    bleu: dict[str, dict[str, float]]
    """The figures, as `{SYSTEM: {TEST: BLEU}}`. Unit: BLEU."""


class ScoringSection(ScoringSettings):
    baseline: str | None = None
    """The system that the others are tested against. The default is the first, and `copy-source` is allowed.
    """
    choose_on: Names = ()
    """The validation sets whose mean score chooses the best system. The default is the in-domain ones."""
    max_general_loss: AmountOrZero | None = 0.5
    """How much the best system may lose against its first stage, on any general validation set. `null` sets
    no limit. Unit: BLEU.
    """
    metrics: MetricNames = STANDARD_METRICS
    """The metrics of the test sets, such as `ter` or `comet`. BLEU and chrF are always computed."""
    choose_by: MetricName = "bleu"
    """The metric that chooses the best system. The test sets are scored by it too."""
    by: Annotated[tuple[Breakdown, ...], BeforeValidator(listed)] = ()
    """Also score each test set by these parts."""

    @property
    def further_metrics(self) -> tuple[str, ...]:
        return further_metrics([*self.metrics, self.choose_by])


class SearchSection(SearchSettings):
    enabled: bool = False
    """Run the search, in place of stage 1 and all that is built on it."""
    stage_1: str | None = None
    """The system that each trial varies. The default is the first that is trained from the start."""
    stage_2: str | None = None
    """The system that says how the best trials are continued. The default is the first that continues stage
    1.
    """
    stage_2_inherits: bool = False
    """Stage 2 takes over a trial's drawn `training` settings, such as its rate, but never its schedule or
    limits.
    """

    @property
    def size(self) -> int:
        drawn = self.space.combinations if self.space.dimensions else 0
        return max(len(self.enqueue), min(self.trials, len(self.enqueue) + drawn))


class HeldOut(Settings):
    in_domain: Names = Field((), alias="in-domain")
    """Corpora of the noisy kind that you care about."""
    general: Names = ()
    """Corpora of ordinary text, which show what adapting has cost."""

    @property
    def roles(self) -> dict[str, Role]:
        in_domain: dict[str, Role] = dict.fromkeys(self.in_domain, "in-domain")
        general: dict[str, Role] = dict.fromkeys(self.general, "general")
        return in_domain | general


class SubmissionSection(Settings):
    source: Path | None = None
    """The organisers' source file."""
    catalogue: str | None = None
    """The name of that file in the catalogue."""
    corpus: str | None = None
    """A corpus of the recipe, whose source side is translated."""
    term_list: str | None = None
    """The terms to use where each record of the `source` has several lists, such as `proper`."""
    system: str = "best"
    """The system that translates."""
    name: Annotated[str, refused_by(require_system_name)] | None = None
    """What the submitted files call the system. The default is its own name."""
    formats: Annotated[tuple[SubmissionFormat, ...], BeforeValidator(listed), Field(min_length=1)] = ("sgm",)
    """The formats to write. Whole documents need `jsonl`."""
    allow: Annotated[tuple[Refusal, ...], BeforeValidator(listed)] = ()
    """The refusals to overrule that are ours and not the organisers'."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.source, self.catalogue, self.corpus))) != 1:
            raise ValueError("a submission needs either `source`, a file, or `catalogue` or `corpus`")
        if self.term_list and not self.source:
            raise ValueError("`term_list` needs a `source`. A corpus takes its own `term_list`")
        return self


class RecipeFile(Settings):
    """A recipe's keys, once `extends`, the scale, presets and overrides have been applied."""

    pair: PairText
    """The source and the target language, such as `fr-en`."""
    engine: Literal["sockeye", "mxnet"] = "sockeye"
    """What trains the models: Sockeye 3, or Sockeye 1.18 on MXNet."""
    corpora: dict[str, CorpusSection]
    """The corpora, each under a name of your choice."""
    cleaning: CleaningSettings = CleaningSettings()
    """The rules by which training pairs are dropped. `null` or `false` switches a rule off."""
    filtering: FilteringSection = FilteringSection()
    """How the corpora that have `filter` are scored and chosen from."""
    validation: HeldOut
    """The corpora that stop trainings and choose systems."""
    tests: HeldOut
    """The corpora that are only scored."""
    text: TextSection = TextSection()
    """How text becomes tokens, for every system."""
    model: ModelSettings = ModelSettings()
    """The shape of the model, for every system."""
    training: TrainingSection = TrainingSection()
    """How every system is trained."""
    decoding: DecodingSection = DecodingSection()
    """How every system translates."""
    terms: TermsSection | None = None
    """The terms that every system's translations must use."""
    systems: dict[str, SystemSection] = Field(min_length=1)
    """The systems, each under a name of your choice."""
    only: Names = ()
    """Make only these systems and what they are built on. `all` makes the optional ones too."""
    search: SearchSection = SearchSection()
    """A search over the settings of the first stage."""
    studies: dict[str, StudySettings] = Field(default_factory=dict)
    """The studies of Gupta et al., under the name of the system that they take as a template."""
    only_studies: Annotated[tuple[StudyName, ...], BeforeValidator(listed)] = ()
    """Run only these studies."""
    kytea: KyTeaSettings = KyTeaSettings()
    """Where the model that segments Japanese comes from."""
    misspellings: MisspellingsSection | None = None
    """Real misspellings, for `training.fresh_noise` and for the card."""
    card: CardSection | None = None
    """Add a robustness card to the report."""
    scoring: ScoringSection = ScoringSection()
    """How systems are scored and chosen."""
    published: PublishedSection | None = None
    """A paper's figures, to show beside the measured ones."""
    submissions: dict[str, SubmissionSection] = Field(default_factory=dict)
    """The files to translate, package and check, each under a name of your choice."""
    resources: Budget = Budget()
    """The cores and GPUs that the run may use. Changing them reruns nothing."""
