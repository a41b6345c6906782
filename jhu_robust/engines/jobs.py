"""The jobs that an engine takes, and what it gives back.

A token file has one sentence a line, with single spaces between tokens.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, RootModel

from jhu_robust.engines.history import Checkpoint
from jhu_robust.engines.settings import (
    DecodingSettings,
    ModelSettings,
    Sampling,
    StoppingSettings,
    TrainingSettings,
)
from jhu_robust.files import stored_lines
from jhu_robust.settings import Settings


class TokenFiles(NamedTuple):
    """The two files of a tokenised corpus."""

    source: Path
    target: Path


TextFile = TokenFiles | Path
"""Some training text. A single path is a file of `pairs.store_ids`, which is far quicker to read."""


class Part(NamedTuple):
    """The pairs of an epoch from `start` up to `end`. All three count from 0."""

    epoch: int
    start: int
    end: int


class EpochParts(Settings):
    """How the epochs of a training are cut, where their text is made while the model trains."""

    pairs: PositiveInt
    """The size of each epoch."""
    smallest: PositiveInt
    largest: PositiveInt
    extra_at_first: NonNegativeInt = 0
    """How much larger than `smallest` the very first part is."""

    def part(self, epoch: int, start: int) -> Part:
        """A training begins with small parts, so that it soon starts. No short rest is left for the end."""
        growing = max(start - self.extra_at_first, self.smallest)
        size = self.largest if epoch else min(growing + (0 if start else self.extra_at_first), self.largest)
        return Part(epoch, start, start + size if start + 1.5 * size <= self.pairs else self.pairs)

    def after(self, part: Part) -> Part:
        return self.part(part.epoch, part.end) if part.end < self.pairs else self.part(part.epoch + 1, 0)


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
    parts: EpochParts | None = None
    """Without it, each epoch is asked for whole."""


class TrainJob(TrainingJob):
    """Train a Sockeye model with these vocabularies."""

    vocabularies: TokenFiles


class TrainResult(Settings):
    """What a training has done: its checkpoints, why it ended, and how much text it used."""

    checkpoints: tuple[Checkpoint, ...]
    best: tuple[int, ...]
    """The update numbers of the checkpoints that were kept, best first."""
    initial_perplexity: float
    stopped_by: str
    parameters: int
    target_tokens: int
    """The number of target tokens that were trained on, without padding."""
    pairs: int
    """The pairs of the first epoch. If the training ended within that, its rest is estimated."""
    pairs_left_out: int
    """The number of training pairs that were left out as empty or longer than the model's limit."""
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

    def joined(self, other: "CorpusStatistics") -> "CorpusStatistics":
        """Gives the statistics of both texts together."""
        share = other.num_sents / (self.num_sents + other.num_sents)
        gap = other.length_ratio_mean - self.length_ratio_mean
        within = (1 - share) * self.length_ratio_std**2 + share * other.length_ratio_std**2
        both = {name: (own, getattr(other, name)) for name, own in self}
        return CorpusStatistics(
            **{name: sum(each) for name, each in both.items() if name.startswith("num_")},
            **{name: max(each) for name, each in both.items() if name.startswith("max_")},
            length_ratio_mean=self.length_ratio_mean + share * gap,
            length_ratio_std=(within + share * (1 - share) * gap**2) ** 0.5,
        )


class AdoptJob(Job):
    """Write a model folder around weights that stock Sockeye has trained."""

    weights: Path
    model: ModelSettings
    statistics: CorpusStatistics
    vocabularies: TokenFiles
    output: Path


class AverageJob(Job):
    """Write a model whose weights are the mean of these checkpoints, which are named by their updates."""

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
    """One translation of a sentence, as tokens."""

    tokens: list[str]
    score: float
    """The negative log-probability, divided by the length penalty."""


class TranslateJob(Job):
    """Translate a file of tokens. `results` reads the translations afterwards."""

    models: tuple[Path, ...]
    """The folders of the models. Several models decode as an ensemble."""
    source: Path
    output: Path
    decoding: DecodingSettings = DecodingSettings()
    nbest: int = 1
    int8: bool = False
    sampling: Sampling | None = None
    """With this, as many samples as the beam is wide take the place of the search."""

    def results(self) -> Iterator[list[Hypothesis]]:
        """Gives the hypotheses for each source line, best first. An empty line has one empty hypothesis."""
        for line in stored_lines(self.output):
            yield [Hypothesis(*hypothesis) for hypothesis in json.loads(line)]


class ScoreJob(Job):
    """Find how likely a model finds each pair. `results` reads the losses afterwards."""

    model: Path
    pairs: TokenFiles
    output: Path
    int8: bool = False

    def results(self) -> Iterator[float | None]:
        """Gives each pair's negative log-probability per target token, the end of the sentence included.

        A pair gets None if a side is empty or longer than the model's limit.
        """
        return map(json.loads, stored_lines(self.output))


class Judged(NamedTuple):
    """A translation with what it is judged against. A text that the model does not read is empty."""

    source: str
    translation: str
    reference: str


class Judgement(NamedTuple):
    score: float
    was_cut: bool
    """Whether a text was longer than the model can read, so that its end did not count."""


class JudgeJob(Job):
    """Score translations with a neural metric or a sentence encoder."""

    model: Path
    segments: list[Judged]
    encoder: Path | None = None
    """The folder with the tokenizer and the configuration of COMET's encoder."""
    layer: int = 0
    """BERTScore compares the outputs of this layer."""
    uses_references: bool = True
    int8: bool = False


Judgements = RootModel[list[Judgement]]
