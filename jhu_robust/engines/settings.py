"""Settings of models, training and decoding. The defaults are those of Sockeye 1.18."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from jhu_robust.limits import LONGEST_SENTENCE, MOST_LAYERS
from jhu_robust.settings import Amount, AmountOrZero, Count, CountOrZero, Seed, Settings

_Fraction = Annotated[float, Field(ge=0.0, lt=1.0)]
Layers = Annotated[int, Field(gt=0, le=MOST_LAYERS)]


class ModelSettings(Settings):
    encoder_layers: Layers = 6
    decoder_layers: Layers = 6
    size: int = Field(512, gt=0, le=16_384)
    """Of the embeddings and of every layer."""
    feed_forward: int = Field(2048, gt=0, le=131_072)
    heads: Count = 8
    norm: Literal["pre", "post"] = "pre"
    transparent_attention: bool = False
    """Each decoder layer attends to its own mixture of the embeddings and all encoder layers."""
    tying: Literal["none", "target", "all"] = "none"
    """`target` shares the target embeddings with the output layer; `all` the source embeddings too."""
    embedding_init: Literal["xavier", "normal"] = "xavier"
    """`normal` draws with variance 1 / size, so that words are not drowned by their positions at first."""
    max_length: int = Field(99, ge=8, le=LONGEST_SENTENCE)
    """Tokens in a sentence. Longer pairs are left out of training; longer input is split."""
    max_input: int | None = Field(None, ge=8, le=LONGEST_SENTENCE)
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

    batch_tokens: int = Field(4096, gt=0, le=10**9)
    """Target tokens, not counting padding."""
    accumulate: int = Field(1, gt=0, le=10**6)
    """Batches in one update."""
    learning_rate: Amount = 0.0002
    """The peak rate, under every schedule."""
    schedule: Literal["plateau", "inverse_sqrt", "linear", "constant"] = "plateau"
    warmup: CountOrZero = 0
    plateau_factor: float = Field(0.7, gt=0.0, lt=1.0)
    plateau_patience: Count = 8
    decay_updates: Count | None = None
    """Where the `linear` schedule reaches zero, and training ends."""
    adam_betas: tuple[_Fraction, _Fraction] = (0.9, 0.999)
    clip_norm: Amount | None = None
    dropout: _Fraction = 0.1
    label_smoothing: _Fraction = 0.1
    checkpoint_every: Count | Literal["epoch"] = 4000
    keep_best: Count = 4
    """Checkpoints kept on disk, and so the most that can be averaged."""
    seed: Seed = 13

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

    patience: Count | None = 32
    """Checkpoints without a better validation perplexity."""
    max_updates: Count | None = None
    max_epochs: Count | None = None
    max_checkpoints: Count | None = None


class DecodingSettings(Settings):
    beam: Count = 5
    length_penalty: AmountOrZero = 1.0
    """Scores are divided by the length to this power."""
    split_above: Count | None = None
    """Lines with more tokens are translated sentence by sentence. At most the model's `max_length`."""
