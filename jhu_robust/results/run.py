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
    """The content of results.json. Beside the fields below, it has those of the table of scores.

    `best` and `baseline` name systems. `scores` has a row for each system and test set, with `system`,
    `test`, `role` (`in-domain` or `general`), `generated`, the fields of `score --json`, and `bleu_below`,
    which lists the systems whose BLEU is significantly higher. `copy_source` has the same for the
    untranslated source. A difference between systems that score below it means nothing.

    These fields are there only where they apply:

    - `metrics` has each further metric's `name`, `label`, `decimals` and `higher_is_better`.
    - `choice` has the validation scores by `choose_by`.
    - `seeds` has the lists of systems that differ only in their seeds.
    - `trade_offs` has each system that gained in-domain and lost on a general set, `against` which other,
      with its `gains` and `losses`.
    - `published` has a paper's BLEU by `system` and `test`, with its `source`.
    """

    format: int
    recipe: str
    scale: str
    pair: str
    systems: list[SystemRow]
    validation: list[ValidationRow]
    """BLEU by system and validation set."""
    trainings: list[TrainingRow]
    """Each checkpoint's perplexity and rate, what ended the training, and how many pairs it used."""
    corpora: list[CorpusRow]
    """The pairs that were read, kept, and dropped by each rule."""
    filters: list[FilteredCorpus]
    """For each filtered corpus, its counts, the `cut`, and sample pairs by `levels` and `rejected`."""
    samples: list[Sample]
    """Evenly spaced translations."""
    search: NotRequired[Search]
    """The `trials`, `finalists`, `stage_2_settings`, `stage_2_failures`, `ensemble`, `importances` and
    `rungs`.
    """
    kytea: NotRequired[KyTeaModel]
    """The model's name, and the word F1 of a trained one."""
    studies: NotRequired[list[Findings]]
    """For each studied system, `tuning`, `vocabulary`, `noise`, `noised_training`, `domains` and `depth`. The
    `leads` under noise compare each vocabulary with characters, and noised with clean training.
    """
    interpolations: NotRequired[list[InterpolationRow]]
    """Each share that was given to stage 2, with its `merit` and `general_loss`."""
    speeds: NotRequired[list[SpeedRow]]
    """In a run with a student, each system's lines a second and its size."""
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
