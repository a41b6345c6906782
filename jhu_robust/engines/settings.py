"""Settings of models, training and decoding. The defaults are those of Sockeye 1.18."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from jhu_robust.settings import Settings

_Fraction = Annotated[float, Field(ge=0.0, lt=1.0)]


class ModelSettings(Settings):
    encoder_layers: PositiveInt = 6
    decoder_layers: PositiveInt = 6
    size: PositiveInt = 512
    """Of the embeddings and of every layer."""
    feed_forward: PositiveInt = 2048
    heads: PositiveInt = 8
    norm: Literal["pre", "post"] = "pre"
    transparent_attention: bool = False
    """Each decoder layer attends to its own mixture of the embeddings and all encoder layers."""
    tying: Literal["none", "target", "all"] = "none"
    """`target` shares the target embeddings with the output layer; `all` the source embeddings too."""
    embedding_init: Literal["xavier", "normal"] = "xavier"
    """`normal` draws with variance 1 / size, so that words are not drowned by their positions at first."""
    max_length: int = Field(99, ge=8)
    """Tokens in a sentence. Longer pairs are left out of training; longer input is split."""
    max_input: int | None = Field(None, ge=8)
    """A lower limit for input alone, where the sources in training were shorter than that."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.size % self.heads:
            raise ValueError(f"size ({self.size}) must be a multiple of heads ({self.heads})")
        if self.size % 2:
            raise ValueError(f"size ({self.size}) must be even, for the sine and cosine of each position")
        return self


class TrainingSettings(Settings):
    """All that shapes the course of a training. When it ends is up to `StoppingSettings`."""

    batch_tokens: PositiveInt = 4096
    """Target tokens, not counting padding."""
    accumulate: PositiveInt = 1
    """Batches in one update."""
    learning_rate: PositiveFloat = 0.0002
    """The peak rate, under every schedule."""
    schedule: Literal["plateau", "inverse_sqrt", "linear", "constant"] = "plateau"
    warmup: NonNegativeInt = 0
    plateau_factor: float = Field(0.7, gt=0.0, lt=1.0)
    plateau_patience: PositiveInt = 8
    decay_updates: PositiveInt | None = None
    """Where the `linear` schedule reaches zero, and training ends."""
    adam_betas: tuple[_Fraction, _Fraction] = (0.9, 0.999)
    clip_norm: PositiveFloat | None = None
    dropout: _Fraction = 0.1
    label_smoothing: _Fraction = 0.1
    checkpoint_every: PositiveInt | Literal["epoch"] = 4000
    keep_best: PositiveInt = 4
    """Checkpoints kept on disk, and so the most that can be averaged."""
    seed: NonNegativeInt = 13

    @model_validator(mode="after")
    def _has_a_whole_schedule(self) -> Self:
        if self.schedule == "linear" and self.decay_updates is None:
            raise ValueError("the linear schedule needs decay_updates, the update at which it reaches zero")
        if self.schedule == "inverse_sqrt" and not self.warmup:
            raise ValueError(
                "the inverse_sqrt schedule needs a warmup above 0: its decay is counted from there"
            )
        return self


class StoppingSettings(Settings):
    """A training ends at the first limit that it meets. Raising one resumes the training."""

    patience: PositiveInt | None = 32
    """Checkpoints without a better validation perplexity."""
    max_updates: PositiveInt | None = None
    max_epochs: PositiveInt | None = None
    max_checkpoints: PositiveInt | None = None


class DecodingSettings(Settings):
    beam: PositiveInt = 5
    length_penalty: NonNegativeFloat = 1.0
    """Scores are divided by the length to this power."""
    split_above: PositiveInt | None = None
    """Lines with more tokens are translated sentence by sentence. At most the model's `max_length`."""
