"""What a metric is. docs/python.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from jhu_robust.engines import Listener
from jhu_robust.languages import Pair
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.text.kytea import KyTea


@dataclass(frozen=True)
class MetricSetup:
    """The test set that a metric scores translations of. No reference in it is blank."""

    references: Sequence[str]
    settings: ScoringSettings
    extra_references: Sequence[Sequence[str | None]] = ()
    """Further sets of references. Each has None for the segments that it does not cover."""
    sources: Sequence[str] | None = None
    """The source segments. They are always given to a metric whose `needs_sources` is true."""
    kytea: KyTea | None = None
    threads: int | None = None
    """The cores that a metric may use. By default it may use all."""
    listener: Listener | None = None
    """The object to which a metric reports progress and warnings."""
    pair: Pair | None = None
    """The languages, where they are known."""

    @property
    def reference_count(self) -> int | None:
        """How many references each segment has, or None if that varies."""
        further = zip(*self.extra_references, strict=True)
        counts = {1 + sum(text is not None for text in texts) for texts in further} or {1}
        return counts.pop() if len(counts) == 1 else None


class Metric(ABC):
    """Scores translations of one test set. Only `statistics` must be written.

    A score is a function of sums over segments, so every metric gets a confidence interval and a paired
    significance test from the same resampling.
    """

    label: ClassVar[str] = ""
    """The metric's title in tables. The default is its name."""
    decimals: ClassVar[int] = 1
    higher_is_better: ClassVar[bool] = True
    needs_sources: ClassVar[bool] = False
    needs_references: ClassVar[bool] = True
    """Whether the metric reads references. If this is false it must not, because there may be none."""
    uses_a_model: ClassVar[bool] = False
    """Whether the metric runs a model. If so, a run gives it cores and a GPU, as for a translation."""

    def __init__(self, setup: MetricSetup) -> None:
        self.setup = setup

    @classmethod
    def tools(cls) -> dict[str, str]:
        """The versions of the libraries that shape its scores. A change makes a run score again."""
        return {}

    @classmethod
    def model_versions(cls, settings: ScoringSettings) -> dict[str, str]:
        """Gives the version of each model that the settings name. A change makes a run score again."""
        return {}

    @classmethod
    def obstacle(cls) -> str | None:
        """Gives a sentence on what must be installed before the metric can score, or None if it is ready."""
        return None

    @classmethod
    def prepare(cls, settings: ScoringSettings) -> None:
        """Fetches whatever it needs, or raises an error. A run calls it before any training."""
        return

    @property
    def signature(self) -> str:
        """What a reader needs in order to get the same score. By default, the versions of its tools."""
        return ""

    def covers(self, segment: int) -> bool:
        """Whether the segment at this place has anything to score. If none has, the metric gives no score."""
        return True

    @abstractmethod
    def statistics(self, hypotheses: Sequence[str]) -> Sequence[Sequence[float]]:
        """Gives a row of numbers for each segment, such as its score alone, or its matches and length."""

    def statistics_of_each(self, systems: Sequence[Sequence[str]]) -> Sequence[Sequence[Sequence[float]]]:
        """The statistics of several systems. Override it to share the work on the references."""
        return [self.statistics(hypotheses) for hypotheses in systems]

    def score(self, totals: Sequence[float], segments: int) -> float:
        """The score of some segments, from the sums of their rows. The default is the first column's mean."""
        return totals[0] / segments

    def segment_score(self, row: Sequence[float]) -> float:
        """The score of one segment alone, for MBR and for `compare`."""
        return float(self.score(row, 1))
