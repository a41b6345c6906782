"""What the text of a model that was trained elsewhere went through, beyond a tokenizer and subwords."""

import re
from collections.abc import Iterable, Sequence

from jhu_robust.settings import Settings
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
_SPLIT_HYPHEN = "@-@"
_INNER_HYPHEN = re.compile(r"(?<=[^\W_])-(?=[^\W_])")
_FILLER = re.compile(r"<pad\d+>")
_NOT_TEXT = re.compile(r"<[^<>]+>|\[\w+\]")
# A vocabulary in lower case may still have a few tokens such as URL.
_MOST_WITH_CAPITALS = 0.01


def is_text(token: str) -> bool:
    """Not a tag, a byte, or one of those with which Sockeye fills a vocabulary up to a multiple of 8."""
    return not _NOT_TEXT.fullmatch(token.removeprefix("▁"))


class Conventions(Settings):
    escaped: bool = False
    """As Moses does by default: `&apos;` for an apostrophe."""
    lower_case: bool = False
    split_hyphens: bool = False
    """As Moses does under `-a`: `well @-@ known`."""

    @classmethod
    def of(cls, vocabulary: Iterable[str], is_tokenized: bool) -> "Conventions":
        tokens = list(filter(is_text, vocabulary))
        characters = set("".join(tokens))
        # Subwords may cut an entity anywhere, but real text is never without apostrophes and quotes.
        has_entities = ";" in characters and characters & set(_ENTITIES) == {"&"}
        capitals = [token != token.lower() for token in tokens if token.lower() != token.upper()]
        return cls(
            escaped=has_entities and is_tokenized,
            lower_case=sum(capitals) < _MOST_WITH_CAPITALS * len(capitals),
            split_hyphens=is_tokenized and not {_SPLIT_HYPHEN, f"▁{_SPLIT_HYPHEN}"}.isdisjoint(tokens),
        )


class WithConventions(Segmenter):
    """Unlike our own segmenters it loses something: case, and any white space but the plain one."""

    def __init__(self, subwords: Segmenter, conventions: Conventions) -> None:
        self._subwords, self._conventions = subwords, conventions

    def split(self, text: str) -> list[str]:
        return self._subwords.split(self._prepared(text))

    def sample(self, texts: Sequence[str], settings: SamplingSettings, seed: int) -> list[list[str]]:
        # Splitting applies whatever normalisation a SentencePiece model has, and sampling does not.
        normalized = [self._subwords.join(self.split(text)) for text in texts]
        return self._subwords.sample(normalized, settings, seed)

    def join(self, tokens: Sequence[str]) -> str:
        text = self._subwords.join([token for token in tokens if not _FILLER.fullmatch(token)])
        if self._conventions.split_hyphens:
            text = re.sub(f" ?{_SPLIT_HYPHEN} ?", "-", text)
        return _ENTITY.sub(lambda entity: _CHARACTERS[entity[0]], text) if self._conventions.escaped else text

    def _prepared(self, text: str) -> str:
        text = " ".join(text.split())
        text = text.lower() if self._conventions.lower_case else text
        text = _INNER_HYPHEN.sub(f" {_SPLIT_HYPHEN} ", text) if self._conventions.split_hyphens else text
        return text.translate(str.maketrans(_ENTITIES)) if self._conventions.escaped else text
