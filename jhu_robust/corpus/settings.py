"""How a recipe names a corpus."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.demo import Register, Split
from jhu_robust.limits import LONGEST_SENTENCE
from jhu_robust.settings import Count, CountOrZero, Names, Seed, Settings


class GeneratedSettings(Settings):
    domain: Register
    """The style of the generated sentences."""
    split: Split
    """Which part of the generated corpus to draw from. The parts have no sentence in common."""
    size: Count
    """How much text to generate. Unit: pairs."""
    seed: Seed = 1
    """The seed of the draw."""
    max_words: int | None = Field(None, ge=5, le=LONGEST_SENTENCE)
    """The longest English sentence, before any chat is added. Unit: words."""


class SampleSettings(Settings):
    """A seeded draw of distinct pairs."""

    size: Count
    """The size of the sample. Unit: pairs."""
    skip: CountOrZero = 0
    """Pass over the pairs that a sample of this size would draw with the same seed. Unit: pairs."""
    seed: Seed = 1
    """The seed of the draw."""


class LineSettings(Settings):
    """Pairs by their place in the corpus, counted from 1."""

    first: Count | None = None
    """Read only the start of the corpus. Unit: pairs."""
    every: Count | None = None
    """Keep only every Nth pair. Unit: pairs."""
    except_every: Count | None = None
    """Leave out every Nth pair. Unit: pairs."""

    def keeps(self, line: int) -> bool:
        return line % (self.every or 1) == 0 and not (self.except_every and line % self.except_every == 0)


class PollutionSettings(Settings):
    """Spoils pairs on purpose, to see what a filter is worth."""

    share: float = Field(0.5, gt=0.0, le=1.0)
    """How many of the pairs are spoiled, by misaligning, copying or replacing them. Unit: share."""
    foreign: str | None = None
    """A corpus in other languages, from which replacements are taken. Without one, the sides are swapped."""
    seed: Seed = 1
    """The seed of the draw."""


class CorpusSettings(Settings):
    source: Path | None = None
    """The file with the source side, in any format. It goes with `target`."""
    target: Path | None = None
    """The file with the target side."""
    file: Path | None = None
    """One file that holds both sides."""
    monolingual: Path | None = None
    """A file in one language: the target language for `back_translate`, or the source language for a student.
    """
    catalogue: str | None = None
    """The name of a corpus in the catalogue, which is downloaded."""
    generate: GeneratedSettings | None = None
    """Generated text, as the demos use."""
    format: CorpusFormat | None = None
    """The format of the files, if it is not recognised."""
    columns: tuple[Count, Count] | None = None
    """The source and the target column of a table, counted from 1. Unit: columns."""
    column: Count | None = None
    """The column of a monolingual table, counted from 1. Unit: columns."""
    domain: Names = ()
    """Keep only the pairs of these domains, such as `social`."""
    domains: Path | None = None
    """A list with the domain of each pair, for files that declare none."""
    noise: Path | None = None
    """A list of the kinds of noise in each pair of a test set. The set is then scored by them too."""
    term_list: str | None = None
    """The terms of a validation or test set whose records have several lists, such as `proper`. `noterm` uses
    none.
    """
    lines: LineSettings | None = None
    """Choose pairs by their place in the corpus."""
    sample: SampleSettings | None = None
    """Keep a seeded sample of the distinct pairs."""
    pollute: PollutionSettings | None = None
    """Spoil some pairs on purpose, to test a filter."""
    detokenize: bool = False
    """Undo the tokenisation of a corpus that was published tokenised."""
    normalize_target: bool = False
    """Give the target side Moses's plain punctuation, so that its typography is not learned."""
    check_languages: bool = True
    """Stop the run if the sides are clearly swapped, or hold no text."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = [self.source or self.target, self.file, self.monolingual, self.catalogue, self.generate]
        if sum(origin is not None for origin in origins) != 1 or bool(self.source) != bool(self.target):
            raise ValueError(
                "a corpus needs either `source` and `target`, or `file`, `catalogue` or `generate`, "
                "or `monolingual` for back-translation or a student"
            )
        if self.columns and not self.file:
            raise ValueError("`columns` chooses the columns of a table, so it needs `file`")
        if self.term_list and not (self.file or self.source):
            raise ValueError(
                "`term_list` names the terms in a file's records, so it needs `file` or `source`"
            )
        if self.column and not self.monolingual:
            raise ValueError("`column` goes with `monolingual`. For the two sides of a `file`, use `columns`")
        if self.generate and (self.sample or self.lines or self.format):
            raise ValueError("a generated corpus takes no `sample`, `lines` or `format`; set generate.size")
        if (self.generate or self.monolingual) and (self.domain or self.domains or self.noise):
            raise ValueError("`domain`, `domains` and `noise` are for parallel text in files")
        return self

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.source, self.target, self.file, self.monolingual) if path]
