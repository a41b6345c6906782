"""How a recipe names a corpus."""

from pathlib import Path
from typing import Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.demo import Register, Split
from jhu_robust.settings import Settings


class GeneratedSettings(Settings):
    domain: Register
    split: Split
    size: PositiveInt
    seed: NonNegativeInt = 1


class SampleSettings(Settings):
    """A seeded draw of distinct pairs. Under one seed, `skip` passes over those of a smaller draw."""

    size: PositiveInt
    skip: NonNegativeInt = 0
    seed: NonNegativeInt = 1


class CorpusSettings(Settings):
    source: Path | None = None
    target: Path | None = None
    file: Path | None = None
    generate: GeneratedSettings | None = None
    format: CorpusFormat | None = None
    columns: tuple[PositiveInt, PositiveInt] | None = None
    sample: SampleSettings | None = None
    detokenize: bool = False
    """For a corpus that was published tokenised."""
    normalize_target: bool = False
    """Give its target side Moses's plain punctuation."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [self.source or self.target, self.file, self.generate]
        if sum(origin is not None for origin in origins) != 1 or bool(self.source) != bool(self.target):
            raise ValueError("a corpus needs either `source` and `target`, or `file`, or `generate`")
        if self.columns and not self.file:
            raise ValueError("`columns` chooses from a table, so it goes with `file`")
        if self.generate and (self.sample or self.format):
            raise ValueError("a generated corpus takes neither `sample` nor `format`; set generate.size")
        return self

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.source, self.target, self.file) if path]
