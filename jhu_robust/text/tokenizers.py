"""The word-level stage that comes before subwords."""

import re
import unicodedata
from typing import Protocol

from jhu_robust.text.settings import TokenizerName


class Tokenizer(Protocol):
    def tokenize(self, text: str) -> str: ...

    def detokenize(self, text: str) -> str: ...


class RawText:
    """No tokenisation and no normalisation, beyond making each run of plain white space one space."""

    def tokenize(self, text: str) -> str:
        return re.sub(r"[ \t\r\n\f\v\x1c-\x1f\x85\u2028\u2029]+", " ", text).strip()

    def detokenize(self, text: str) -> str:
        return text


class ComposingAccents:
    """Unicode NFC first: to a model, a letter followed by a combining accent is not the accented letter."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def tokenize(self, text: str) -> str:
        return self._tokenizer.tokenize(unicodedata.normalize("NFC", text))

    def detokenize(self, text: str) -> str:
        return self._tokenizer.detokenize(text)


def make_tokenizer(name: TokenizerName, language: str) -> Tokenizer:
    if name == "none":
        return RawText()
    from jhu_robust.text.moses import Moses  # slow to import

    return Moses(language)


def side_tokenizer(name: TokenizerName, language: str, is_source: bool) -> Tokenizer:
    """A target is never normalised: a model should write what its references write."""
    tokenizer = make_tokenizer(name, language)
    return ComposingAccents(tokenizer) if is_source else tokenizer


def tokenizer_packages(name: TokenizerName) -> tuple[str, ...]:
    return ("sacremoses",) if name == "moses" else ()
