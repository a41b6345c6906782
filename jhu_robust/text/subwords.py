"""What every subword model offers, and the simplest such model, which has a token for each character."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from jhu_robust.errors import InputError
from jhu_robust.text.markers import BYTE_TOKEN, BYTE_TOKENS, SPACE
from jhu_robust.text.settings import SamplingSettings, SubwordMethod, TextSettings

Corpus = Callable[[], Iterable[str]]
"""Gives the lines to learn from, as often as it is called."""

_PLANE = 0xF0000
_LITERAL = "\U0010fffd"

_MISREAD = re.compile(
    r"""
      [^\S ] | ^[ ] | [ ]\Z | (?<=[ ])[ ]     # tokens are split on any white space
    | [\x00-\x1f\x7f-\x9f\ud800-\udfff]
    | @(?=@(?:[ ]|\Z))                        # BPE's marker
    | [\u2581\u2585\u2047\ufffd]              # SentencePiece's space and its signs for "unknown"
    | <(?=(?:/?s|unk|pad|/w|0x[0-9A-F]{2})>)  # reserved tokens
    | [\U000f0000-\U000fffff\U0010fffd]
    """,
    re.VERBOSE,
)
_STAND_IN = re.compile("\U0010fffd([\U000f0000-\U000fffff\U0010fffd])?|([\U000f0000-\U000fffff])")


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


def subword_packages(method: SubwordMethod) -> tuple[str, ...]:
    return {"bpe": ("subword-nmt",), "sentencepiece": ("sentencepiece",), "characters": ()}[method]


def escape(text: str) -> str:
    """Hides from the subword tools and the engine whatever they would misread.

    Each such character moves to its own place in private-use plane 15. A stand-in is a single character,
    so a model cannot produce half of one, and any output can be turned back.
    """
    return _MISREAD.sub(_stand_in, text)


def unescape(text: str) -> str:
    return _STAND_IN.sub(lambda match: chr(ord(match[2]) - _PLANE) if match[2] else match[1] or "", text)


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match[0])
    return _LITERAL + match[0] if code >= _PLANE else chr(_PLANE + code)


class Characters(Subwords):
    """A character that training never showed is spelled as its bytes, so none is lost."""

    suffix = ".characters"

    def __init__(self, model: Path, vocabulary: Sequence[str]) -> None:
        self._known = frozenset(vocabulary)

    @classmethod
    def learn(cls, corpus: Corpus, settings: TextSettings, model: Path) -> list[str]:
        """The vocabulary is the whole model. The rarest characters are left to the bytes, to train those."""
        counts: Counter[str] = Counter()
        for line in corpus():
            counts.update(escape(line).replace(" ", SPACE))
        if not counts:
            raise InputError("There is no training text to learn characters from.")
        vocabulary, uncovered = [], counts.total()
        spare = (1 - settings.character_coverage) * uncovered
        for character in sorted(counts, key=lambda character: (-counts[character], character)):
            if uncovered > spare or character.isascii():
                vocabulary.append(character)
            uncovered -= counts[character]
        return list(dict.fromkeys(vocabulary + settings.markers)) + BYTE_TOKENS

    def split(self, text: str) -> list[str]:
        return [
            token
            for character in escape(text).replace(" ", SPACE)
            for token in (
                [character] if character in self._known else (BYTE_TOKENS[b] for b in character.encode())
            )
        ]

    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        return list(map(self.split, texts))

    def join(self, tokens: Sequence[str]) -> str:
        spelled = (
            bytes.fromhex(byte[1]) if (byte := BYTE_TOKEN.fullmatch(t)) else t.encode() for t in tokens
        )
        return unescape(b"".join(spelled).decode(errors="ignore").replace(SPACE, " "))
