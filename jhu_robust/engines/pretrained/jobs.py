"""What a pretrained model's child process is asked, and what it answers."""

from pathlib import Path
from typing import Any, Literal

from pydantic import RootModel

from jhu_robust.engines.jobs import Job, TrainingJob
from jhu_robust.engines.settings import ModelSettings, Sampling
from jhu_robust.errors import InputError
from jhu_robust.settings import PairText, Settings
from jhu_robust.text.prompts.messages import Request
from jhu_robust.text.prompts.settings import ChatSettings

MOST_TOKENS = 200
"""In one piece of an encoder-decoder's input. Every supported family has the positions for that many."""

MOST_TOKENS_OF_A_PARAGRAPH = 1024
"""In one piece of a chat model's input, unless its context is too short for that."""

CHAT_BEAM = 1
"""A chat model's default. Only a greedy search can end a runaway answer early."""

PATIENCE = 1.0
"""A pretrained model's default. With our own models' 2, t5-small was slower and no better."""

BLANK_MODEL = ModelSettings(encoder_layers=2, decoder_layers=1, size=64, feed_forward=128, heads=4)
BLANK_VOCABULARY = 900


class Prompting(ChatSettings):
    """How a model is told its languages. By default each family's own way is used."""

    prefix: str | None = None
    """Text that stands before every source, such as T5's `translate English to French: `."""
    source_code: str | None = None
    """The model's own name for the source language, such as NLLB's `fra_Latn`."""
    target_code: str | None = None
    """The model's own name for the target language."""

    def refuse_chat_settings(self) -> None:
        """Is called for an encoder-decoder."""
        for key in (key for key in ("prompt", "system", "examples") if getattr(self, key)):
            raise InputError(
                f"`{key}` is for chat models. This one is an encoder-decoder, which takes `prefix`."
            )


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
    examples: Path | None = None
    """The stored corpus from which a chat model's examples come."""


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
    template: Any
    """What the tokenizer is given, or a chat model's messages. The sentence takes the place of `{text}`."""
    source_language: str | None
    target_prefix: list[str]
    start: list[int]
    end_tokens: list[str]
    longest_output: int


class TextJob(Settings):
    model: Model
    sources: list[str | Request]
    targets: list[str] = []  # noqa: RUF012
    beam: int = 1
    patience: float = PATIENCE
    nbest: int = 1
    length_penalty: float = 1.0
    sampling: Sampling | None = None
    """With this, `nbest` is the number of samples."""
    is_a_test: bool = False
    """The sources are not the user's, so a translation that reaches the length limit is just left so."""

    @property
    def texts(self) -> list[str]:
        return [each if isinstance(each, str) else each.text for each in self.sources]


Answers = RootModel[list[object]]
"""One for each source."""
