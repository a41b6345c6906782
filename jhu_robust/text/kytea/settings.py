"""Which KyTea model a recipe uses."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from jhu_robust.settings import Count, Settings, listed


class KyTeaSettings(Settings):
    model: Literal["auto", "default", "trained"] = "auto"
    """`auto` is the default model where it is installed or can be downloaded, and else a trained one."""
    file: Path | None = None
    """A model of one's own, in place of all the rest."""
    train_on: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    """Japanese with spaces between its words."""
    test_on: Path | None = None
    catalogue: str | None = None
    """A corpus whose two members serve as `train_on` and `test_on`, where `train_on` is not given."""
    max_lines: Count = 20_000
    generate: Count | None = None
    """Train on this many sentences of the demo corpus, in place of `train_on`."""

    @property
    def can_train(self) -> bool:
        return bool(self.train_on or self.catalogue or self.generate)

    @property
    def paths(self) -> list[Path]:
        """The files that are read."""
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
