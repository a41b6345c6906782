"""What a pretrained model's child process is asked, and what it answers."""

from pathlib import Path
from typing import Literal

from pydantic import RootModel

from jhu_robust.engines.jobs import Job, TrainingJob
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.settings import PairText, Settings

MOST_TOKENS = 200
"""In one piece of input. Every supported family has the positions to translate that many."""

PATIENCE = 1.0
"""A pretrained model's default. With our own models' 2, t5-small was slower and no better."""

BLANK_MODEL = ModelSettings(encoder_layers=2, decoder_layers=1, size=64, feed_forward=128, heads=4)
BLANK_VOCABULARY = 900


class Prompting(Settings):
    """How a model is told its languages. By default each family's own way is used."""

    prefix: str | None = None
    """Text that stands before every source, such as T5's `translate English to French: `."""
    source_code: str | None = None
    """The model's own name for the source language, such as NLLB's `fra_Latn`."""
    target_code: str | None = None
    """The model's own name for the target language."""
    prompt: str | None = None
    """The request to a chat model. It has the field `{text}`, and may have `{source}` and `{target}`."""


class Model(Settings):
    folder: Path
    pair: PairText
    prompting: Prompting
    decoder: Literal["auto", "transformers"] = "auto"
    int8: bool = False
    allow_pickle: bool = False
    threads: int = 1


class TuneJob(TrainingJob):
    """Its files hold raw text. Of `model`, only `max_length` counts."""

    pretrained: Model
    lora_rank: int | None


class BlankJob(Job):
    pair: PairText
    text: tuple[Path, ...]
    """Its subwords are learned from these files."""
    output: Path


class UnpickleJob(Job):
    """Write a model anew, with its weights in safetensors."""

    model: Path
    output: Path


class ConvertJob(Job):
    """Write a model for CTranslate2, with its tokenizer."""

    model: Model
    output: Path


class Usage(Settings):
    """What a program must know in order to use an exported model."""

    is_chat: bool
    template: str
    """What the tokenizer is given, or a chat model's message. The sentence takes the place of `{text}`."""
    source_language: str | None
    target_prefix: list[str]
    start: list[int]
    end_tokens: list[str]
    longest_output: int


class TextJob(Settings):
    model: Model
    sources: list[str]
    targets: list[str] = []  # noqa: RUF012
    beam: int = 1
    patience: float = PATIENCE
    nbest: int = 1
    length_penalty: float = 1.0
    is_a_test: bool = False
    """The sources are not the user's, so a translation that reaches the length limit is just left so."""


Answers = RootModel[list[object]]
"""One for each source."""
