"""The word-level stage that comes before subwords."""

import re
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


def make_tokenizer(name: TokenizerName, language: str) -> Tokenizer:
    if name == "none":
        return RawText()
    from jhu_robust.text.moses import Moses  # slow to import

    return Moses(language)


def tokenizer_packages(name: TokenizerName) -> tuple[str, ...]:
    return ("sacremoses",) if name == "moses" else ()
