"""What the text of a model that was trained elsewhere went through, beyond a tokenizer and subwords."""

import re
from collections.abc import Iterable, Sequence

from jhu_robust.settings import Settings
from jhu_robust.text.markers import BYTE_TOKEN
from jhu_robust.text.settings import SamplingSettings
from jhu_robust.text.subwords import Segmenter

_ENTITIES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()}
_ENTITY = re.compile("|".join(_CHARACTERS))
_FILLER = re.compile(r"<pad\d+>")


def is_text(token: str) -> bool:
    """Sockeye fills a vocabulary up to a multiple of 8, and SentencePiece has a token for each byte."""
    return not (_FILLER.fullmatch(token) or BYTE_TOKEN.fullmatch(token))


class Conventions(Settings):
    escaped: bool = False
    """As Moses does by default: `&apos;` for an apostrophe."""
    lower_case: bool = False

    @classmethod
    def of(cls, vocabulary: Iterable[str], is_tokenized: bool) -> "Conventions":
        text = " ".join(filter(is_text, vocabulary))
        # Subwords may cut an entity anywhere, but real text is never without apostrophes and quotes.
        has_entities = ";" in text and set(text) & set(_ENTITIES) == {"&"}
        return cls(
            escaped=is_tokenized and has_entities,
            lower_case=text == text.lower() != text.upper(),
        )


class WithConventions(Segmenter):
    """Unlike our own segmenters it loses something: case, and any white space but the plain one."""

    def __init__(self, subwords: Segmenter, conventions: Conventions) -> None:
        self._subwords, self._conventions = subwords, conventions

    def split(self, text: str) -> list[str]:
        return self._subwords.split(self._prepared(text))

    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        return self._subwords.sample(list(map(self._prepared, texts)), settings, seed)

    def join(self, tokens: Sequence[str]) -> str:
        text = self._subwords.join([token for token in tokens if not _FILLER.fullmatch(token)])
        return _ENTITY.sub(lambda entity: _CHARACTERS[entity[0]], text) if self._conventions.escaped else text

    def _prepared(self, text: str) -> str:
        text = " ".join(text.split())
        text = text.lower() if self._conventions.lower_case else text
        return text.translate(str.maketrans(_ENTITIES)) if self._conventions.escaped else text
