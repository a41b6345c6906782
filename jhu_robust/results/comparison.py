"""Two systems' translations of one test set, side by side."""

from typing import Any

from typing_extensions import TypedDict

from jhu_robust.results.scores import MetricInfo


class WordCount(TypedDict):
    word: str
    in_references: int
    right: list[int]
    """For each system, how often it wrote the word where the reference has it."""
    segments: list[int]
    """The places in `Comparison.segments` where one system has it right more often than the other."""


class ComparedSegment(TypedDict):
    line: int
    source: str
    references: list[str]
    translations: list[list[tuple[str, str]]]
    """Each system's text in pieces, each with its mark: `` if both systems have it, and else `right` or
    `other` as a reference has its words or not."""
    scores: list[list[float | None]]
    """For each metric, the score of each system, or None where the metric has nothing to score."""
    groups: list[int]
    """Places in `Comparison.groups`."""


class Comparison(TypedDict):
    """Two systems' scores on one test set, with the words and the segments in which they differ."""

    pair: str
    systems: list[str]
    metrics: list[MetricInfo]
    scores: dict[str, dict[str, Any]]
    """For each system, the fields of `score --json`. The second is tested against the first."""
    groups: list[tuple[str, str]]
    """The kind and the name of each part of the test set."""
    words: list[list[WordCount]]
    """For each system, the words that it has right more often than the other, by the largest lead."""
    segments: list[ComparedSegment]


class ChangedSetting(TypedDict):
    key: str
    values: list[Any]
    """In the first run and in the second. None stands for a part that a run does not have."""


class MovedScore(TypedDict):
    systems: list[str]
    test: str
    metric: MetricInfo
    values: list[float]
    p: float | None
    """Of the paired test, where the runs have kept the text for one."""
    doubt: str | None
    """Why the two scores cannot be compared, if they cannot."""


class RunComparison(TypedDict):
    """The settings that differ between two runs, and the scores that moved."""

    runs: list[str]
    settings: list[ChangedSetting]
    scores: list[MovedScore]
    unchanged: int
    """The number of scores that are the same in both runs, and so are not in `scores`."""
    only_in: list[list[str]]
    """For each run, the systems and test sets that the other lacks."""
