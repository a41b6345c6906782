"""Which KyTea model a recipe uses."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from jhu_robust.settings import Count, Settings, listed


class KyTeaSettings(Settings):
    """Where the model that segments Japanese comes from."""

    model: Literal["auto", "default", "trained"] = "auto"
    """`auto` takes KyTea's default model if it can be had, and otherwise trains one with a warning. The
    others insist on one.
    """
    file: Path | None = None
    """A model of your own, in place of all the other keys."""
    train_on: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    """Files of Japanese with spaces between its words, to train a model on."""
    test_on: Path | None = None
    """Another such file, to measure the model's word F1 on."""
    catalogue: str | None = None
    """An entry of the catalogue whose two files serve as `train_on` and `test_on`, such as `kftt-segmented`.
    """
    max_lines: Count = 20_000
    """How much of `train_on` is used. Unit: lines."""
    generate: Count | None = None
    """Train on generated text instead, as the demos do. Such a model is of no use on real text. Unit:
    sentences.
    """

    @property
    def can_train(self) -> bool:
        return bool(self.train_on or self.catalogue or self.generate)

    @property
    def paths(self) -> list[Path]:
        """The files that these settings name."""
        if self.file:
            return [self.file]
        if self.model == "default" or self.generate:
            return []
        return [*self.train_on, *filter(None, [self.test_on])]

    @model_validator(mode="after")
    def _can_be_had(self) -> Self:
        if self.model == "trained" and not (self.can_train or self.file):
            raise ValueError("a trained model needs `train_on`: Japanese with spaces between its words")
        return self
