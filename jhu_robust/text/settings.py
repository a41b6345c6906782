"""Settings of text processing."""

from typing import Literal

from pydantic import Field

from jhu_robust.settings import Amount, Count, CountOrZero, Names, Settings
from jhu_robust.text.markers import CASING_MARKERS, PLACEHOLDER

TokenizerName = Literal["moses", "kytea", "none"]
SubwordMethod = Literal["bpe", "sentencepiece", "characters"]

RareWordTreatment = Literal["mend", "copy"]


class TextStages(Settings):
    """All that a learned pipeline needs in order to be applied."""

    tokenizer: TokenizerName = "moses"
    subwords: SubwordMethod = "bpe"
    shared: bool = True
    """One subword model and one vocabulary for both languages."""
    protect: bool = False
    """Links, names, emoji and the like pass through as placeholders."""
    faithful: bool = False
    """Training text is treated as the input of a translation is, and Moses keeps numbers and words whole."""
    inline_casing: bool = False
    rare_below: CountOrZero = 0
    """Above 0 it keeps a lexicon, in which a source word seen fewer times than this is rare."""
    tags: Names = ()
    """The tags that it knows. A corpus with another one goes untagged."""

    @property
    def markers(self) -> list[str]:
        """The characters that must each be a token."""
        return list(PLACEHOLDER * self.protect + CASING_MARKERS * self.inline_casing)

    @property
    def marker_gap(self) -> str:
        """Only a space keeps BPE from merging a casing marker into its word."""
        return " " * (self.subwords == "bpe")


class TextSettings(TextStages):
    size: int = Field(32000, gt=0, le=10**8)
    """Merge operations for BPE; pieces for SentencePiece."""
    allow_smaller: bool = False
    """Accept fewer SentencePiece pieces than `size` when the corpus has no more to give."""
    character_coverage: float = Field(0.9995, ge=0.98, le=1.0)
    """SentencePiece and character models spell rarer characters as bytes."""
    max_lines: Count = 10_000_000
    """SentencePiece learns from an even sample of at most this many lines."""
    max_characters: Count = 40_000_000
    """And of at most this many characters, since it holds them all in memory."""


class SamplingSettings(Settings):
    """Subword regularisation: segmentations drawn afresh for each epoch."""

    alpha: Amount = 0.1
    """SentencePiece: smoothing of the distribution over segmentations. Lower is more varied."""
    dropout: float = Field(0.1, gt=0.0, le=1.0)
    """BPE: the chance of skipping a merge."""
