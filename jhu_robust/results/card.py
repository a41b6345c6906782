"""The robustness card."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from jhu_robust.results.scores import MetricInfo


class Faults(TypedDict):
    """The numbers of outputs that are broken, whatever their score."""

    empty: int
    looping: int
    untranslated: int


class Example(TypedDict):
    """One segment and its translation, with the noise and without."""

    line: int
    source: str
    translation: str
    usual_source: str
    usual_translation: str
    reference: str


class Evidence(TypedDict):
    p: NotRequired[float | None]
    """Of BLEU's paired test against the same text without the noise, if there are enough segments."""
    examples: NotRequired[dict[str, Example]]
    """A segment for each finding: `loss` of score, a fault such as `looping`, or a span that is `lost`."""


class Condition(Faults, Evidence):
    condition: str
    segments: int
    ignores_case: bool
    bleu: float
    usual_bleu: float
    """BLEU on the same text without the noise."""
    chrf: float
    case_kept: int | None
    usual_chrf: NotRequired[float]


class Spans(Evidence):
    sentences: int
    planted: int
    kept: int
    in_order: int
    rest_bleu: float
    usual_bleu: float


class NoiseScore(TypedDict):
    value: float
    interval: list[float]
    usual: float
    """The score on the same text without the noise."""
    p_against_usual: float


class ResampledScore(NoiseScore):
    signature: str
    resamples: list[float]
    """They let two systems be tested against each other afterwards."""


class ConditionScore(NoiseScore):
    system: str
    condition: str
    p_against_first: float | None


class CardMetric(TypedDict):
    metric: MetricInfo
    signature: str
    scores: list[ConditionScore]


PhemtRows = Literal["test", "all"]
"""The rows of PheMT that come from MTNT's test set, or all of them."""


class PhenomenonScore(TypedDict):
    """All its scores are in percent."""

    system: str
    phenomenon: str
    rows: int
    accuracy: float
    interval: list[float]
    normalized: NotRequired[float]
    """The accuracy on the same rows, with the usual form of each expression in the source."""
    loss_interval: NotRequired[list[float]]
    """The interval of `normalized` minus `accuracy`."""
    p_against_first: NotRequired[float]


class Phemt(TypedDict):
    rows: PhemtRows
    scores: list[PhenomenonScore]


class Card(TypedDict):
    """One system's card, with its translations of the clean test set."""

    conditions: list[Condition]
    spans: Spans
    translations: list[str]
    metrics: NotRequired[dict[str, dict[str, ResampledScore]]]
    """The scores of the further metrics, by condition and then by metric."""


class SystemCard(TypedDict):
    system: str
    conditions: list[Condition]
    spans: Spans


class ScoredTranslation(TypedDict):
    system: str
    text: str
    chrf: float


class WorstSegment(TypedDict):
    line: int
    source: str
    reference: str
    translations: list[ScoredTranslation]


class CardComparison(TypedDict):
    """The robustness cards of one or more systems, with the worst segments of the first."""

    test: str
    systems: list[SystemCard]
    worst: list[WorstSegment]
    metrics: NotRequired[list[CardMetric]]
    phemt: NotRequired[Phemt]
