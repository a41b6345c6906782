"""Scores on test sets and validation sets."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

SIGNIFICANT = 0.05
"""A paired test with a p-value below this shows a difference."""

Breakdown = Literal["domain", "length", "noise"]
Role = Literal["in-domain", "general"]
Interval = Annotated[list[float], Field(min_length=2, max_length=2)]


def printed_change(before: float, after: float, decimals: int = 1) -> float:
    """Gives the difference of two scores as they are printed, so that a reader's subtraction agrees."""
    return round(round(after, decimals) - round(before, decimals), decimals)


class MetricScore(NamedTuple):
    """One system's score by one metric, with its 95% interval and its p-value against the baseline."""

    value: float
    interval: tuple[float, float]
    p: float | None
    signature: str

    @staticmethod
    def keys(metric: str) -> tuple[str, str, str, str]:
        """Gives the JSON keys of a metric's value, interval, p-value and signature."""
        return (
            metric,
            f"{metric}_ci",
            f"{metric}_p",
            "signature" if metric == "bleu" else f"{metric}_signature",
        )

    @classmethod
    def in_row(cls, row: Mapping[str, Any], metric: str) -> "MetricScore":
        """Reads one metric's score from a row of `score --json` or of results.json."""
        value, (low, high), p, signature = (row[key] for key in cls.keys(metric))
        return cls(value, (low, high), p, signature)

    def to_json(self, metric: str) -> dict[str, Any]:
        """Gives the four fields under the keys that such a row has for this metric."""
        return dict(
            zip(self.keys(metric), (self.value, list(self.interval), self.p, self.signature), strict=True)
        )


class MetricInfo(TypedDict):
    """How a metric is shown. It is stored, so that a report needs no metric to be installed."""

    name: str
    label: str
    decimals: int
    higher_is_better: bool


class ScoreFields(TypedDict):
    """Each further metric adds four keys, which `MetricScore.in_row` reads."""

    bleu: float
    chrf: float
    signature: str
    chrf_signature: str
    bleu_ci: Interval
    chrf_ci: Interval
    bleu_p: float | None
    chrf_p: float | None
    segments: int


class GroupScores(ScoreFields):
    """The scores on a part of a test set."""

    kind: str
    among_best: list[str]


class ScoreRow(ScoreFields):
    system: str
    test: str
    role: Role
    generated: bool
    among_best: NotRequired[list[str]]
    """The metrics by which no system is significantly better."""
    by: NotRequired[dict[str, GroupScores]]
    bleu_below: NotRequired[list[str]]
    """The systems whose BLEU is significantly higher."""


class PublishedScore(TypedDict):
    system: str
    test: str
    bleu: float
    source: str


class TradeOff(TypedDict):
    """A system that gained BLEU in its domain and lost some on general text. The changes are by test set."""

    system: str
    against: str
    gains: dict[str, float]
    losses: dict[str, float]


class ValidationScore(TypedDict):
    set: str
    role: Role
    bleu: float


class ValidationRow(ValidationScore):
    system: str


class Choice(TypedDict):
    """How a metric other than BLEU chose the best system."""

    metric: MetricInfo
    sets: list[str]
    scores: dict[str, float]
    """Each candidate's mean score on those validation sets."""


class Validation(TypedDict):
    sets: list[ValidationScore]
    all: float
    """BLEU on all validation sets taken as one."""
    merit: float
    """The selection score: the mean BLEU on the sets that choose the best system."""
    general_loss: float
    """The BLEU that it has lost against its first stage, on the general set where it has lost most."""
    loses_too_much: bool
    """Whether that is more than `scoring.max_general_loss`."""


class InterpolationPoint(TypedDict):
    share: float
    merit: float
    general_loss: float


class Interpolation(TypedDict):
    share: float
    """The chosen share of the second stage's weights."""
    max_general_loss: float | None
    points: list[InterpolationPoint]


class InterpolationRow(Interpolation):
    system: str


class Speed(TypedDict):
    lines: int
    lines_a_second: float
    megabytes: float
    """The size of the system's folder."""


class SpeedRow(Speed):
    system: str
