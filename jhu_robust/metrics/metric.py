"""What a metric is. docs/extending.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.text.kytea import KyTea


@dataclass(frozen=True)
class MetricSetup:
    """The test set that a metric scores translations of. No reference in it is blank."""

    references: Sequence[str]
    settings: ScoringSettings
    extra_references: Sequence[Sequence[str | None]] = ()
    """Each has None for the segments that it does not cover."""
    sources: Sequence[str] | None = None
    """They are there whenever the metric has `needs_sources`."""
    kytea: KyTea | None = None


class Metric(ABC):
    """Scores translations of one test set. Only `statistics` must be written.

    A score is a function of sums over segments, so every metric gets a confidence interval and a paired
    significance test from the same resampling.
    """

    label: ClassVar[str] = ""
    """What tables call it. The default is its name."""
    decimals: ClassVar[int] = 1
    higher_is_better: ClassVar[bool] = True
    needs_sources: ClassVar[bool] = False

    def __init__(self, setup: MetricSetup) -> None:
        self.setup = setup

    @classmethod
    def tools(cls) -> dict[str, str]:
        """The versions of the libraries that shape its scores. A change makes a run score again."""
        return {}

    @property
    def signature(self) -> str:
        """What a reader needs in order to get the same score. By default, the versions of its tools."""
        return ""

    @abstractmethod
    def statistics(self, hypotheses: Sequence[str]) -> Sequence[Sequence[float]]:
        """One row of numbers for each segment, such as its score alone, or its matches and its length."""

    def statistics_of_each(self, systems: Sequence[Sequence[str]]) -> Sequence[Sequence[Sequence[float]]]:
        """The statistics of several systems. Override it to share the work on the references."""
        return [self.statistics(hypotheses) for hypotheses in systems]

    def score(self, totals: Sequence[float], segments: int) -> float:
        """The score of some segments, from the sums of their rows. The default is the first column's mean."""
        return totals[0] / segments
