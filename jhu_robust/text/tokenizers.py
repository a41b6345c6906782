"""The word-level stage that comes before subwords."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from jhu_robust.errors import InputError
from jhu_robust.languages import is_japanese
from jhu_robust.text.kytea import KyTea, model_in
from jhu_robust.text.markers import PLACEHOLDER, TERM_END, TERM_MIDDLE, TERM_START
from jhu_robust.text.settings import TokenizerName
from jhu_robust.text.terms.inline import INLINE_TERM


class Tokenizer(Protocol):
    def tokenize(self, text: str) -> str: ...

    def detokenize(self, text: str) -> str: ...


class RawText:
    """No tokenisation and no normalisation, beyond making each run of plain white space one space."""

    def tokenize(self, text: str) -> str:
        return re.sub(r"[ \t\r\n\f\v\x1c-\x1f\x85\u2028\u2029]+", " ", text).strip()

    def detokenize(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class _SideTokenizer:
    tokenizer: Tokenizer
    composes_accents: bool
    """To a model, a letter followed by a combining accent is not the accented letter."""
    keeps_placeholders: bool
    """Moses would remove them as non-printing characters."""

    def tokenize(self, text: str) -> str:
        if self.composes_accents:
            text = unicodedata.normalize("NFC", text)
        if not self.keeps_placeholders:
            return self.tokenizer.tokenize(text)
        parts = map(self.tokenizer.tokenize, text.split(PLACEHOLDER))
        return " ".join(f" {PLACEHOLDER} ".join(parts).split())

    def detokenize(self, text: str) -> str:
        return self.tokenizer.detokenize(text)


@dataclass(frozen=True)
class WithTerms:
    """Tokenises each inline term as the target side will have it, so that the model can copy its tokens."""

    source: Tokenizer
    target: Tokenizer

    def tokenize(self, text: str) -> str:
        first, *others = INLINE_TERM.split(text)
        parts = [self.source.tokenize(first)]
        for words, term, after in zip(others[::3], others[1::3], others[2::3], strict=True):
            parts += [
                TERM_START,
                self.source.tokenize(words),
                TERM_MIDDLE,
                self.target.tokenize(term),
                TERM_END,
            ]
            parts.append(self.source.tokenize(after))
        return " ".join(filter(None, parts))

    def detokenize(self, text: str) -> str:
        return self.source.detokenize(text)


def make_tokenizer(
    name: TokenizerName, language: str, kytea: Path | None = None, faithful: bool = False
) -> Tokenizer:
    """`kytea` is the folder that holds the KyTea model."""
    if name == "none":
        return RawText()
    # Both are slow to import.
    from jhu_robust.text.japanese import Japanese
    from jhu_robust.text.moses import Moses

    if name == "moses" or not is_japanese(language):
        return Moses(language, faithful=faithful)
    if kytea is None:
        raise InputError("The kytea tokenizer needs a KyTea model.")
    return Japanese(KyTea(model_in(kytea)), faithful)


def side_tokenizer(
    name: TokenizerName,
    language: str,
    is_source: bool,
    kytea: Path | None = None,
    protect: bool = False,
    faithful: bool = False,
) -> Tokenizer:
    """A target is never normalised: a model should write what its references write."""
    tokenizer = make_tokenizer(name, language, kytea, faithful)
    return _SideTokenizer(tokenizer, is_source, keeps_placeholders=protect and name != "none")


def tokenizer_packages(name: TokenizerName) -> tuple[str, ...]:
    return {"moses": ("sacremoses",), "kytea": ("kytea", "sacremoses"), "none": ()}[name]


def tokenizer_imports(packages: Collection[str]) -> list[str]:
    """The slow modules that a step will import if it uses these packages."""
    modules = {
        "sacremoses": ["jhu_robust.text.japanese", "jhu_robust.text.moses"],
        "sentencepiece": ["jhu_robust.text.sentence_piece"],
        # A pretrained model's first answers are checked for their language.
        "transformers": ["jhu_robust.corpus.language_model"],
        "wordfreq": ["wordfreq"],
    }
    return [module for package in packages for module in modules.get(package, ())]
