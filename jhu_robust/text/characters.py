"""One token for each character. One that training never showed is spelled as its bytes, so none is lost."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jhu_robust.errors import InputError
from jhu_robust.text.escaping import escape, unescape
from jhu_robust.text.markers import BYTE_TOKEN, BYTE_TOKENS, SPACE
from jhu_robust.text.settings import SamplingSettings, TextSettings
from jhu_robust.text.subwords import Corpus, Subwords


class Characters(Subwords):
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
