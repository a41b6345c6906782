"""Settings of scoring pairs, and of choosing among them."""

from typing import Self

from pydantic import Field, model_validator

from jhu_robust.settings import Count, Seed, Settings

DUAL_CROSS_ENTROPY = "dual-cross-entropy"
"""The name of the default pair scorer."""

_PAPERS_THRESHOLD = 0.1


class PassSettings(Settings):
    """A pair that fails a first pass gets the lowest score, and is never shown to the models."""

    language_id: bool = True
    copy_detection: bool = True
    encoding_check: bool = True


class SelectionSettings(Settings):
    threshold: float | None = Field(None, ge=0.0, lt=1.0)
    """Keep the pairs that score above it. Without it or `keep`, 0.1."""
    keep: float | None = Field(None, gt=0.0, le=1.0)
    """Keep this fraction of the distinct pairs, the best."""
    sample: Count | None = 1_000_000
    """Of those, draw at most so many."""
    seed: Seed = 1
    control: bool = False
    """Draw as many pairs at random instead, whatever their scores."""

    @property
    def lowest(self) -> float:
        """A pair must score above this."""
        if self.keep:
            return 0.0
        return _PAPERS_THRESHOLD if self.threshold is None else self.threshold

    @model_validator(mode="after")
    def _chooses_one_way(self) -> Self:
        if self.keep and self.threshold is not None:
            raise ValueError("choose either by `threshold` or by `keep`, not both")
        return self
