"""What filtering a corpus has found."""

from typing import NotRequired

from typing_extensions import TypedDict


class ScoredSample(TypedDict):
    score: float
    source: str
    target: str


class PairGroup(TypedDict):
    pairs: int
    samples: list[ScoredSample]


class ScoreLevel(PairGroup):
    above: float
    up_to: float


class RejectedPairs(PairGroup):
    reason: str


class ScoreDistribution(TypedDict):
    levels: list[ScoreLevel]
    rejected: list[RejectedPairs]
    method: NotRequired[str]
    """The pair scorer, unless it is dual cross-entropy."""
    chance: NotRequired[float]
    """The score that only a tenth of mismatched pairs exceed, for a scorer without a fixed threshold."""


class Selected(TypedDict, total=False):
    """The keys are absent where no pair could be selected."""

    pairs: int
    distinct: int
    passed: int
    cut: float
    control: bool


class FilteredCorpus(ScoreDistribution, Selected):
    corpus: str
