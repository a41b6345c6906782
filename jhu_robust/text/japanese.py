"""Japanese words by KyTea, then the English Moses pipeline for the Latin text among them."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import regex

from jhu_robust.text.graphemes import GRAPHEME
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.moses import Moses

_LETTERS = r"\p{Han}\p{Hiragana}\p{Katakana}ー〆ｰﾞﾟ\u3099\u309a"
# Full-width letters and digits count as Latin: the spaces between them are the writer's.
_PUNCTUATION = r"\u3001-\u303f・！-／：-＠［-｀｛-･￠-￦"
_JAPANESE = rf"[{_LETTERS}{_PUNCTUATION}]"

_IS_JAPANESE = regex.compile(_JAPANESE)
_BETWEEN_LATIN_WORDS = regex.compile(rf"(?:{_JAPANESE}|[^\p{{L}}\p{{N}}])+")


class Japanese:
    def __init__(self, kytea: KyTea, faithful: bool = False) -> None:
        self._kytea = kytea
        self._moses = Moses("en", letters=_LETTERS, faithful=faithful)

    def tokenize(self, text: str) -> str:
        pieces = (text[start:end] for start, end in pairwise([0, *self._cuts(text), len(text)]))
        return self._moses.tokenize(" ".join(pieces))

    def detokenize(self, text: str) -> str:
        return join_japanese(self._moses.detokenize(text))

    def _cuts(self, text: str) -> Iterator[int]:
        """KyTea also cuts Latin words and emoji, where the space could never be taken out again."""
        whole_characters = {match.end() for match in regex.finditer(GRAPHEME, text)}
        for cut in accumulate(map(len, self._kytea.words(text))):
            if cut in whole_characters and _IS_JAPANESE.search(text, cut - 1, cut + 1):
                yield cut


def join_japanese(text: str) -> str:
    """Only the spaces inside Latin text stay. Symbols and emoji belong to the Japanese that they touch."""
    return _BETWEEN_LATIN_WORDS.sub(
        lambda run: run[0].replace(" ", "") if _IS_JAPANESE.search(run[0]) else run[0], text
    )
