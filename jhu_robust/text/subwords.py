"""What every subword model offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from jhu_robust.text.settings import SamplingSettings, SubwordMethod, TextSettings

Corpus = Callable[[], Iterable[str]]
"""Gives the lines to learn from, as often as it is called."""


class Segmenter(ABC):
    """`join(split(text)) == text` for any string, and no token holds white space or is reserved."""

    @abstractmethod
    def split(self, text: str) -> list[str]: ...

    @abstractmethod
    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        """A random segmentation of each text; the same for the same seed."""

    @abstractmethod
    def join(self, tokens: Sequence[str]) -> str:
        """Takes any sequence from the vocabulary, and leaves no marker."""


class Subwords(Segmenter):
    """One that is learned, and kept in a file."""

    suffix: ClassVar[str]
    """Of the model's file."""

    @abstractmethod
    def __init__(self, model: Path, vocabulary: Sequence[str]) -> None: ...

    @classmethod
    @abstractmethod
    def learn(cls, corpus: Corpus, settings: TextSettings, model: Path) -> list[str]:
        """Write the model and return the vocabulary."""


def subword_class(method: SubwordMethod) -> type[Subwords]:
    if method == "bpe":
        from jhu_robust.text.bpe import BytePairEncoding

        return BytePairEncoding
    if method == "characters":
        from jhu_robust.text.characters import Characters

        return Characters
    from jhu_robust.text.sentence_piece import SentencePiece

    return SentencePiece


def subword_packages(method: SubwordMethod) -> tuple[str, ...]:
    return {"bpe": ("subword-nmt",), "sentencepiece": ("sentencepiece",), "characters": ()}[method]
