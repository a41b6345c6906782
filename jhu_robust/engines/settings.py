"""Settings of models, training and decoding. The defaults are those of Sockeye 1.18."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from jhu_robust.limits import LONGEST_SENTENCE, MOST_LAYERS
from jhu_robust.settings import Amount, AmountOrZero, Count, CountOrZero, Seed, Settings

_Fraction = Annotated[float, Field(ge=0.0, lt=1.0)]
Layers = Annotated[int, Field(gt=0, le=MOST_LAYERS)]


class ModelSettings(Settings):
    """The shape of a Transformer."""

    encoder_layers: Layers = 6
    """The depth of the encoder. Unit: layers."""
    decoder_layers: Layers = 6
    """The depth of the decoder. Unit: layers."""
    size: int = Field(512, gt=0, le=16_384)
    """The width of the embeddings and of every layer. Unit: dimensions."""
    feed_forward: int = Field(2048, gt=0, le=131_072)
    """The width of the feed-forward blocks. Unit: dimensions."""
    heads: Count = 8
    """The number of attention heads, which must divide `size`. Unit: heads."""
    norm: Literal["pre", "post"] = "pre"
    """Whether layer normalisation comes before or after each block."""
    transparent_attention: bool = False
    """Let each decoder layer attend to its own mixture of the embeddings and all encoder layers."""
    tying: Literal["none", "target", "all"] = "none"
    """`target` shares the target embeddings with the output layer. `all` shares the source embeddings too."""
    embedding_init: Literal["xavier", "normal"] = "xavier"
    """How embeddings start. `normal` has a variance of 1 / `size`, with which short trainings learn much
    faster.
    """
    head_start: bool = False
    """Start with attention that follows the source, and with embeddings made from counts of the training
    text. A short training then learns much more. MXNet ignores it.
    """
    max_length: int = Field(99, ge=8, le=LONGEST_SENTENCE)
    """The longest sentence. Longer pairs are left out of training, and longer input is split. Unit: tokens.
    """
    max_input: int | None = Field(None, ge=8, le=LONGEST_SENTENCE)
    """A lower limit for input alone. `wrap` sets it where sources had a lower limit than targets. Unit:
    tokens.
    """

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.size % self.heads:
            raise ValueError(f"size ({self.size}) must be a multiple of heads ({self.heads})")
        if self.size % 2:
            raise ValueError(f"size ({self.size}) must be even, for the sine and cosine of each position")
        return self


class TrainingSettings(Settings):
    """All that shapes the course of a training. `StoppingSettings` say when it ends."""

    batch_tokens: int = Field(4096, gt=0, le=10**9)
    """The size of a batch, without padding. Unit: target tokens."""
    accumulate: int = Field(1, gt=0, le=10**6)
    """How many batches make one update. Unit: batches."""
    learning_rate: Amount = 0.0002
    """The peak learning rate, under every schedule. Unit: rate."""
    schedule: Literal["plateau", "inverse_sqrt", "linear", "constant"] = "plateau"
    """How the learning rate falls after the warm-up."""
    warmup: CountOrZero = 0
    """How long the learning rate rises from zero. Unit: updates."""
    plateau_factor: float = Field(0.7, gt=0.0, lt=1.0)
    """Under `plateau`, the rate is multiplied by this when the validation perplexity stalls. Unit: factor."""
    plateau_patience: Count = 8
    """Under `plateau`, how long the validation perplexity may stall. Unit: checkpoints."""
    decay_updates: Count | None = None
    """Under `linear`, where the rate reaches zero and the training ends. Unit: updates."""
    adam_betas: tuple[_Fraction, _Fraction] = (0.9, 0.999)
    """How slowly Adam's means of the gradient and of its square change. Unit: factor."""
    optimizer: Literal["adam", "muon"] = "adam"
    """`muon` trains the matrices of the layers with Muon, and the other weights with Adam. It needs Sockeye
    3.
    """
    muon_scale: Amount = 0.2
    """The root mean square of a Muon step. Adam's is about 0.2. Unit: multiple of the learning rate."""
    muon_momentum: _Fraction = 0.95
    """How slowly Muon's mean of the gradient changes. Unit: factor."""
    muon_decay: AmountOrZero = 0.03
    """How much each update shrinks Muon's matrices. Unit: multiple of the learning rate."""
    cpu_bfloat16: bool = False
    """On a CPU with bfloat16 instructions, multiply matrices in bfloat16, which is faster. Other CPUs keep
    float32, and so does MXNet.
    """
    sampled_softmax: bool = False
    """Leave most rare tokens out of each batch's softmax, which speeds up a small model. Validation and
    decoding use all tokens. MXNet and pretrained models ignore it.
    """
    clip_norm: Amount | None = None
    """Scale the gradient down if its norm is above this. Unit: norm."""
    dropout: _Fraction = 0.1
    """The dropout of embeddings, attention and layers. Unit: probability."""
    label_smoothing: _Fraction = 0.1
    """The part of each label's probability that is spread over the vocabulary. Unit: probability."""
    checkpoint_every: Count | Literal["epoch"] = 4000
    """How often the model is validated and saved. `epoch` does it after each epoch. Unit: updates."""
    keep_best: Count = 4
    """How many of the best checkpoints stay on disk, which is the most that can be averaged. Unit:
    checkpoints.
    """
    seed: Seed = 13
    """The seed of the initial weights, the order of the batches and the dropout."""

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
    """Stop after this long without a lower validation perplexity. Raising it resumes the training. Unit:
    checkpoints.
    """
    max_updates: Count | None = None
    """Stop at this update. Raising it resumes the training. Unit: updates."""
    max_epochs: Count | None = None
    """Stop after this epoch. Raising it resumes the training. Unit: epochs."""
    max_checkpoints: Count | None = None
    """Stop at this checkpoint. Raising it resumes the training. Unit: checkpoints."""


class Sampling(Settings):
    """How translations are drawn at random."""

    temperature: float = Field(0.7, gt=0, le=10)
    """The model's log-probabilities are divided by this, so a lower value gives safer samples. Unit: factor.
    """
    epsilon: _Fraction = 0.02
    """A token that the model finds less likely than this is never drawn, unless it is the likeliest. Unit:
    probability.
    """
    seed: Seed = 13
    """The seed of the samples."""


class BeamSettings(Settings):
    beam: Count = 5
    """The width of the beam search. 1 is greedy decoding. Unit: hypotheses."""
    patience: float = Field(2.0, ge=1, le=10)
    """CTranslate2 searches until this many hypotheses have ended. With 2 it searches about as long as Sockeye
    does. Unit: multiple of the beam.
    """
    split_above: Count | None = None
    """A longer line is translated sentence by sentence. The default is `model.max_length`. Unit: tokens."""


class DecodingSettings(BeamSettings):
    """How a model searches for a translation."""

    length_penalty: AmountOrZero = 1.0
    """The score of a hypothesis is divided by its length to this power. Unit: exponent."""
