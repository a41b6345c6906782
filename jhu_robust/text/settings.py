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
    """What splits a line into words. `kytea` is for Japanese, and `none` suits SentencePiece."""
    subwords: SubwordMethod = "bpe"
    """What splits the words further."""
    shared: bool = True
    """Use one subword model and one vocabulary for both languages."""
    protect: bool = False
    """Pass links, names, emoji and the like through the model as placeholders."""
    faithful: bool = False
    """Prepare training text as the input of a translation is prepared, and keep numbers and words whole in
    Moses.
    """
    inline_casing: bool = False
    """Lower-case each word, and write its case as a marker after it."""
    rare_below: CountOrZero = 0
    """A source word that is seen less often is rare, and is treated as `decoding.rare_words` says. It needs
    `protect`. Unit: occurrences.
    """
    copy_numbers: bool = False
    """Under `rare_below`, every number counts as rare."""
    tags: Names = ()
    """The corpus tags that the system knows. A corpus with another tag goes untagged."""

    @property
    def markers(self) -> list[str]:
        """The characters that must each be a token."""
        return list(PLACEHOLDER * self.protect + CASING_MARKERS * self.inline_casing)

    @property
    def marker_gap(self) -> str:
        """Only a space keeps BPE from merging a casing marker into its word."""
        return " " * (self.subwords == "bpe")


class TextSettings(TextStages):
    """How raw text becomes tokens, and how the subwords are learned."""

    size: int = Field(32000, gt=0, le=10**8)
    """The size of the subword model. Unit: merges for BPE, pieces for SentencePiece."""
    target_size: int | None = Field(None, gt=0, le=10**8)
    """Another `size` for the target side, where each token adds to the cost of training and decoding. It
    needs `shared: false`. Unit: merges for BPE, pieces for SentencePiece.
    """
    allow_smaller: bool = False
    """Accept fewer SentencePiece pieces than `size` if the corpus has no more."""
    character_coverage: float = Field(0.9995, ge=0.98, le=1.0)
    """How much of the text gets characters of its own. Rarer characters are spelled as bytes. Unit: share."""
    max_lines: Count = 10_000_000
    """SentencePiece learns from an even sample of at most this size. Unit: lines."""
    max_characters: Count = 40_000_000
    """A second limit on that sample, which SentencePiece holds in memory. Unit: characters."""

    @property
    def of_target(self) -> "TextSettings":
        """These settings, with the target side's size as `size`."""
        return self.model_copy(update={"size": self.target_size or self.size})


class SamplingSettings(Settings):
    """Subword regularisation: segmentations drawn afresh for each epoch."""

    alpha: Amount = 0.1
    """For SentencePiece, how sharply the likeliest segmentations are preferred. Lower is more varied. Unit:
    exponent.
    """
    dropout: float = Field(0.1, gt=0.0, le=1.0)
    """For BPE, how often a merge is skipped. Unit: probability."""
