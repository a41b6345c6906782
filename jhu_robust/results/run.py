"""results.json: all that a run has found."""

from pathlib import Path
from typing import Annotated, NotRequired, cast

from pydantic import Field
from typing_extensions import TypedDict

from jhu_robust.errors import InputError
from jhu_robust.files import read_versioned
from jhu_robust.records import require_shape
from jhu_robust.results.card import CardComparison
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.scores import (
    Choice,
    InterpolationRow,
    Interval,
    MetricInfo,
    MetricScore,
    PublishedScore,
    ScoreRow,
    SpeedRow,
    TradeOff,
    ValidationRow,
)
from jhu_robust.results.studies import Findings
from jhu_robust.results.training import Search, TrainingRow

RESULTS_FILE = "results.json"
RESULTS_FORMAT = 1


class SystemRow(TypedDict):
    system: str
    label: str | None
    description: str


class CorpusRow(TypedDict):
    corpus: str
    use: str
    generated: bool
    read: int
    kept: int
    dropped: dict[str, int]
    """The number of pairs that each rule has dropped."""


class Sample(TypedDict):
    test: str
    line: int
    source: str
    reference: str
    translations: dict[str, str]


class KyTeaModel(TypedDict):
    model: str
    sentences: NotRequired[int]
    word_f1: NotRequired[float | None]


class ScoreResults(TypedDict):
    """The part that the table of scores shows."""

    best: str
    baseline: str
    scores: list[ScoreRow]
    copy_source: Annotated[list[ScoreRow], Field(min_length=1)]
    trade_offs: NotRequired[list[TradeOff]]
    published: NotRequired[list[PublishedScore]]
    metrics: NotRequired[list[MetricInfo]]
    """The metrics beside BLEU and chrF."""
    choice: NotRequired[Choice]
    seeds: NotRequired[list[Annotated[list[str], Field(min_length=2)]]]
    """Each list names systems that differ only in the seeds of their trainings."""


class Results(ScoreResults):
    """The content of results.json."""

    format: int
    recipe: str
    scale: str
    pair: str
    systems: list[SystemRow]
    validation: list[ValidationRow]
    trainings: list[TrainingRow]
    corpora: list[CorpusRow]
    filters: list[FilteredCorpus]
    samples: list[Sample]
    search: NotRequired[Search]
    kytea: NotRequired[KyTeaModel]
    studies: NotRequired[list[Findings]]
    interpolations: NotRequired[list[InterpolationRow]]
    speeds: NotRequired[list[SpeedRow]]
    card: NotRequired[CardComparison]


def read_results(path: Path | str) -> Results:
    """Reads results.json, given the file or the run folder that holds it."""
    file = Path(path, RESULTS_FILE) if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise InputError(f"There is no file {file}. A run writes it when it has finished.")
    results = cast(Results, read_versioned(file, RESULTS_FORMAT))
    # This part is printed from the run folder's copy, which a user may have edited.
    require_shape(results, ScoreResults, file)
    for system in (system for systems in results.get("seeds", []) for system in systems):
        if system not in (row["system"] for row in results["scores"]):
            raise InputError(f"{file} is damaged: `seeds` names '{system}', which has no scores.")
    for name in (metric["name"] for metric in results.get("metrics", [])):
        # A further metric's keys are made of its name, so `ScoreRow` cannot list them.
        fields = dict(zip(MetricScore.keys(name), (float, Interval, float | None, str), strict=True))
        shape = TypedDict("shape", fields)  # type: ignore[misc]
        rows = results["scores"] + results["copy_source"]
        # A metric such as `terms` may have nothing to score in some of the test sets.
        tests = {row["test"] for row in rows if name in row}
        for row in (row for row in rows if row["test"] in tests or not tests):
            require_shape(row, shape, file)
    return results
