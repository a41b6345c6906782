"""How a recipe names a corpus."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.demo import Register, Split
from jhu_robust.limits import LONGEST_SENTENCE
from jhu_robust.settings import Count, CountOrZero, Seed, Settings


class GeneratedSettings(Settings):
    domain: Register
    split: Split
    size: Count
    seed: Seed = 1
    max_words: int | None = Field(None, ge=5, le=LONGEST_SENTENCE)
    """Of the English side, before any chat is added."""


class SampleSettings(Settings):
    """A seeded draw of distinct pairs. Under one seed, `skip` passes over those of a smaller draw."""

    size: Count
    skip: CountOrZero = 0
    seed: Seed = 1


class LineSettings(Settings):
    """Pairs by their place in the corpus, counted from 1."""

    first: Count | None = None
    every: Count | None = None
    except_every: Count | None = None

    def keeps(self, line: int) -> bool:
        return line % (self.every or 1) == 0 and not (self.except_every and line % self.except_every == 0)


class PollutionSettings(Settings):
    """Spoils pairs on purpose, to see what a filter is worth."""

    share: float = Field(0.5, gt=0.0, le=1.0)
    foreign: str | None = None
    """A corpus in other languages. Without one, a pair in the wrong languages has its sides swapped."""
    seed: Seed = 1


class CorpusSettings(Settings):
    source: Path | None = None
    target: Path | None = None
    file: Path | None = None
    monolingual: Path | None = None
    """Text in the target language. It stands on both sides until it is back-translated."""
    catalogue: str | None = None
    generate: GeneratedSettings | None = None
    format: CorpusFormat | None = None
    columns: tuple[Count, Count] | None = None
    column: Count | None = None
    """Of a monolingual table."""
    lines: LineSettings | None = None
    sample: SampleSettings | None = None
    pollute: PollutionSettings | None = None
    detokenize: bool = False
    """For a corpus that was published tokenised."""
    normalize_target: bool = False
    """Give its target side Moses's plain punctuation."""
    check_languages: bool = True
    """Whether sides that are clearly swapped, or that hold no text, stop the run."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [self.source or self.target, self.file, self.monolingual, self.catalogue, self.generate]
        if sum(origin is not None for origin in origins) != 1 or bool(self.source) != bool(self.target):
            raise ValueError(
                "a corpus needs either `source` and `target`, or `file`, `catalogue` or `generate`, "
                "or `monolingual` for back-translation"
            )
        if self.columns and not self.file:
            raise ValueError("`columns` chooses from a table, so it goes with `file`")
        if self.column and not self.monolingual:
            raise ValueError("`column` goes with `monolingual`. For the two sides of a `file`, use `columns`")
        if self.generate and (self.sample or self.lines or self.format):
            raise ValueError("a generated corpus takes no `sample`, `lines` or `format`; set generate.size")
        return self

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.source, self.target, self.file, self.monolingual) if path]
