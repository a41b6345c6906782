"""The jobs that an engine takes, and what it gives back.

A token file has one sentence a line, with single spaces between tokens.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.settings import DecodingSettings, ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.files import stored_lines
from jhu_robust.settings import Settings


class TokenFiles(NamedTuple):
    source: Path
    target: Path


class Job(Settings):
    threads: int = 1


class TrainingJob(Job):
    """What the training loop needs, whatever the model."""

    state: Path
    """Mutable. A job that finds work here resumes it."""
    output: Path
    """Gets the snapshot: `model/` with the best checkpoint, and what averaging needs."""
    model: ModelSettings
    training: TrainingSettings
    stopping: StoppingSettings
    validation: tuple[TokenFiles, ...]
    continue_from: Path | None = None
    """A model folder. Its weights are the start; the optimiser and the schedule are new."""
    devices: int = 1
    """Processes that share each update, with `threads` each. The effective batch stays the same."""


class TrainJob(TrainingJob):
    vocabularies: TokenFiles


class TrainResult(Settings):
    checkpoints: tuple[Checkpoint, ...]
    best: tuple[int, ...]
    """The updates of the checkpoints that were kept, best first."""
    initial_perplexity: float
    stopped_by: str
    parameters: int
    target_tokens: int
    """Trained on, without padding."""
    pairs: int
    pairs_left_out: int
    """For being empty or longer than the model's limit."""
    validation_pairs: int
    validation_pairs_left_out: int


class CorpusStatistics(Settings):
    """Of a model's training text, under Sockeye's names. Lengths include the end of sentence."""

    num_sents: PositiveInt
    num_discarded: int
    num_tokens_source: int
    num_tokens_target: int
    num_unks_source: int
    num_unks_target: int
    max_observed_len_source: int
    max_observed_len_target: int
    length_ratio_mean: PositiveFloat
    length_ratio_std: NonNegativeFloat


class AdoptJob(Job):
    """Write a model folder around weights that stock Sockeye has trained."""

    weights: Path
    model: ModelSettings
    statistics: CorpusStatistics
    vocabularies: TokenFiles
    output: Path


class AverageJob(Job):
    snapshot: Path
    checkpoints: tuple[int, ...]
    output: Path


class InterpolateJob(Job):
    """Each weight becomes start + share * (end - start)."""

    start: Path
    end: Path
    share: float
    output: Path


class ExportJob(Job):
    """Rewrite a model for CTranslate2."""

    model: Path
    output: Path


class Hypothesis(NamedTuple):
    tokens: list[str]
    score: float
    """The negative log-probability, divided by the length penalty."""


class TranslateJob(Job):
    models: tuple[Path, ...]
    """More than one make an ensemble."""
    source: Path
    output: Path
    decoding: DecodingSettings = DecodingSettings()
    nbest: int = 1
    int8: bool = False

    def results(self) -> Iterator[list[Hypothesis]]:
        """For each line of the source, best first. An empty line has one empty hypothesis."""
        for line in stored_lines(self.output):
            yield [Hypothesis(*hypothesis) for hypothesis in json.loads(line)]


class ScoreJob(Job):
    model: Path
    pairs: TokenFiles
    output: Path
    int8: bool = False

    def results(self) -> Iterator[float | None]:
        """For each pair, the negative log-probability per target token, end of sentence included.

        None where a side is empty or longer than the model's limit: no number would be true.
        """
        return map(json.loads, stored_lines(self.output))


JOB_TYPES: dict[str, type[Job]] = {
    "train": TrainJob,
    "adopt": AdoptJob,
    "average": AverageJob,
    "interpolate": InterpolateJob,
    "export": ExportJob,
    "translate": TranslateJob,
    "score": ScoreJob,
}
"""By the action that a child process is asked for."""
