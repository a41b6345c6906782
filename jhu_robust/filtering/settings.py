"""Settings of scoring pairs, and of choosing among them."""

from typing import Self

from pydantic import Field, model_validator

from jhu_robust.settings import Count, Seed, Settings

DUAL_CROSS_ENTROPY = "dual-cross-entropy"
"""The name of the default pair scorer."""

EMBEDDING = "embedding"
BOTH_SCORERS = f"{EMBEDDING}+{DUAL_CROSS_ENTROPY}"


class PassSettings(Settings):
    """The cheap checks that set a pair aside, with the score 0, before any model sees it."""

    language_id: bool = True
    """Set a pair aside if a side is clearly in another language."""
    copy_detection: bool = True
    """Set a pair aside if 70% of the longer side's words stand on the other side too."""
    encoding_check: bool = True
    """Set a pair aside if it has UTF-8 that was read as Windows-1252, such as `Ã©` for `é`."""
    same_numbers: bool = True
    """Set a pair aside if each side has a number that the other lacks, such as `10 mg` beside `100 mg`."""


class EncoderSettings(Settings):
    """The sentence encoder of a pair scorer that uses one."""

    model: str = "sentence-transformers/LaBSE"
    """A model of sentence-transformers: its name on Hugging Face, with `@REVISION` if wanted, or its folder.
    """
    int8: bool = True
    """On a CPU, run a BERT or DistilBERT encoder in int8, which is faster. A GPU uses half precision."""
    number_check: bool = True
    """Lower the score of a pair whose sides have different digits. Without it, the score is the plain cosine.
    """


class SelectionSettings(Settings):
    """Which of the scored pairs are kept."""

    threshold: float | None = Field(None, ge=0.0, lt=1.0)
    """Keep the pairs that score above this. The default is 0.7 for `embedding`, and 0.55 for both scorers.
    For dual cross-entropy it is the score that only a tenth of mismatched pairs exceed. Unit: score.
    """
    keep: float | None = Field(None, gt=0.0, le=1.0)
    """Keep this much of the distinct pairs, the best ones, in place of a threshold. Unit: share."""
    sample: Count | None = None
    """Keep a random sample of at most this size, instead of all the pairs that pass. Unit: pairs."""
    seed: Seed = 1
    """The seed of that sample."""
    control: bool = False
    """Keep as many pairs at random instead, to test whether the filter helps."""

    @property
    def lowest(self) -> float:
        """The threshold that is in effect. A pair must score above it."""
        return self.threshold or 0.0

    def with_usual_threshold(self, usual: float | None) -> Self:
        """Gives these settings with a scorer's usual threshold, unless `threshold` or `keep` is set."""
        is_stated = self.keep or self.threshold is not None
        return self if is_stated else self.model_copy(update={"threshold": usual})

    @model_validator(mode="after")
    def _chooses_one_way(self) -> Self:
        if self.keep and self.threshold is not None:
            raise ValueError("give either `threshold` or `keep`, not both")
        return self
