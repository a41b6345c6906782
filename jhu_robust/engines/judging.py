"""The jobs of models that judge translations: neural metrics and sentence encoders."""

from pathlib import Path
from typing import NamedTuple

from pydantic import RootModel

from jhu_robust.engines.jobs import Job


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
    model: Path
    segments: list[Judged]
    encoder: Path | None = None
    """The folder with the tokenizer and the configuration of COMET's encoder."""
    layer: int = 0
    """BERTScore compares the outputs of this layer."""
    uses_references: bool = True
    int8: bool = False


Judgements = RootModel[list[Judgement]]
