"""Settings of text processing."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, WithJsonSchema

from jhu_robust.errors import InputError, suggestion
from jhu_robust.settings import Amount, Count, CountOrZero, Names, Settings, listed
from jhu_robust.text.markers import CASING_MARKERS, PLACEHOLDER, TERM_MARKERS
from jhu_robust.text.word_lists import LIST_KINDS, with_lists_read

TokenizerName = Literal["moses", "kytea", "none"]
SubwordMethod = Literal["bpe", "sentencepiece", "characters"]

LineCase = Literal["upper", "lower"]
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
    """Remove invisible characters from training text, and keep numbers and words whole in Moses."""
    inline_casing: bool = False
    """Lower-case each word, and write its case as a marker after it."""
    inline_terms: bool = False
    """Teach the model to follow a term that is written beside its source word. It needs `shared`. It is on by
    default for a system that has a `dictionary` and a shared vocabulary.
    """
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
        of_terms = TERM_MARKERS * self.inline_terms
        return list(PLACEHOLDER * self.protect + CASING_MARKERS * self.inline_casing + of_terms)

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


_Text = Annotated[str, Field(pattern=r"^[^\n]+$")]
# `with_lists_read` puts a file's content in the place of its name, before the settings are made.
_OR_A_FILE = WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array"}]})


class HardenSettings(Settings):
    """The parts of hardening, each of which can be switched off."""

    spans: bool = True
    """Keep links, names, emoji and markup from the model, and put them back into its translation."""
    characters: bool = True
    """Replace characters that the model's vocabulary lacks by plain ones, or carry them over."""
    case: bool = True
    """Give text that is all in one case its ordinary case."""
    spelling: bool = True
    """Correct misspelt words from a list of word frequencies."""
    chat: bool = True
    """Write out abbreviations such as `idk`."""
    punctuation: bool = True
    """Mend the spaces around punctuation, and add a missing full stop."""
    sentences: bool = True
    """Translate each sentence on its own."""
    retry: bool = True
    """Translate a sentence in another way if its translation is empty, loops or copies it."""
    keep_case: Annotated[tuple[LineCase, ...], BeforeValidator(listed)] = ("upper",)
    """If a sentence is all in one of these cases, put its translation into the same case."""
    keep: Annotated[tuple[_Text, ...], _OR_A_FILE] = ()
    """A file of words that no repair may change, one on each line, or a list of them."""
    abbreviations: Annotated[tuple[tuple[_Text, _Text], ...], _OR_A_FILE] = ()
    """A file with an abbreviation and its meaning on each line. These are always written out."""
    pairs: Annotated[tuple[tuple[_Text, _Text, Count], ...], _OR_A_FILE] = ()
    """A file of annotated text, with a raw word, a tab and its normal form on each line, and a blank line
    after each sentence. The repairs learn from it what to replace and what to keep. It is stored as a count
    for each pair. Unit: occurrences.
    """

    def with_lists_of(self, stored: "HardenSettings") -> "HardenSettings":
        """Gives these settings with each list of `stored` that they do not replace."""
        kept = (kind for kind in LIST_KINDS if kind not in self.model_fields_set)
        return self.model_copy(update={kind: getattr(stored, kind) for kind in kept})

    def for_a_chat_model(self) -> "HardenSettings":
        """Without the parts that were measured to gain such a model nothing."""
        return self.model_copy(update={"chat": False, "punctuation": False, "sentences": False})

    def for_training(self) -> "HardenSettings":
        """Only the parts that shape training text, so that a change to another trains nothing again."""
        return HardenSettings(**self.model_dump(exclude={"punctuation", "sentences", "retry", "keep_case"}))


PARTS = tuple(name for name, field in HardenSettings.model_fields.items() if field.annotation is bool)


Hardening = HardenSettings | Literal[False] | None
"""None is the default, which only carries text through. False is the bare model."""


def hardening(asked: bool | Mapping[str, Any] | None) -> Hardening:
    """Gives what an argument in Python, or the parts on the command line, stand for."""
    if not isinstance(asked, Mapping):
        return HardenSettings() if asked else asked
    for name in set(asked) - set(HardenSettings.model_fields):
        raise InputError(f"Hardening has no part '{name}'. {suggestion(name, HardenSettings.model_fields)}")
    try:
        return HardenSettings(**with_lists_read(asked))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"Hardening cannot take this value for `{first['loc'][0]}`: {first['msg']}."
        ) from error
