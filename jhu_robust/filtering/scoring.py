"""Scores the pairs of a bitext: the first passes, and then a pair scorer."""

from collections import Counter
from collections.abc import Sequence

import regex

from jhu_robust.corpus.language_id import is_in_another_language, label_of
from jhu_robust.engines import Listener
from jhu_robust.errors import EngineError, InputError
from jhu_robust.filtering.dual_cross_entropy import DualCrossEntropy
from jhu_robust.filtering.embedding import Embedding, EmbeddingAndDualCrossEntropy
from jhu_robust.filtering.numbers import numbers_differ
from jhu_robust.filtering.scorer import PairScore, PairScorer, Rejection
from jhu_robust.filtering.settings import (
    BOTH_SCORERS,
    DUAL_CROSS_ENTROPY,
    EMBEDDING,
    PassSettings,
)
from jhu_robust.languages import Pair
from jhu_robust.registry import Registry
from jhu_robust.system.staged import counted

_COPIED_SHARE = 0.7
# Digits and punctuation are rightly the same on both sides. Without spaces, each character is a word.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}]+")
# UTF-8 that was read as Windows-1252: `Ã©` for é, `â€™` for ’, or three such signs for a Japanese character.
_SECOND_BYTE = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = regex.compile(
    rf"""
      [ÂÃ] {_SECOND_BYTE} (?<! \p{{Lu}} [ÂÃ] [\xa0»”’…] )  # but not the Portuguese «AMANHÃ»
    | â€
    | (?: [ÐÑ] {_SECOND_BYTE} | [ã-é] {_SECOND_BYTE}{{2}} ){{2}}
    """,
    regex.VERBOSE,
)

PAIR_SCORERS: Registry[PairScorer] = Registry(
    "pair scorer",
    "jhu_robust.pair_scorers",
    PairScorer,
    {DUAL_CROSS_ENTROPY: DualCrossEntropy, EMBEDDING: Embedding, BOTH_SCORERS: EmbeddingAndDualCrossEntropy},
)


def require_scorer(name: str) -> None:
    """Raises InputError, which says what to install, if this pair scorer cannot be used here."""
    if obstacle := PAIR_SCORERS[name].obstacle():
        raise InputError(obstacle)


def score_with(
    scorer: PairScorer, pairs: Sequence[tuple[str, str]], settings: PassSettings, listener: Listener | None
) -> list[PairScore]:
    passes, name = FirstPasses(scorer.setup.pair, settings), type(scorer).__name__
    if passes.unknown_languages and listener:
        listener.warn(f"language identification does not know {' or '.join(passes.unknown_languages)}.")
    rejections = [passes.rejection(*pair) for pair in pairs]
    passed = [pair for pair, rejection in zip(pairs, rejections, strict=True) if not rejection]
    answers = iter(counted(scorer.score(passed, listener), len(passed), name))
    scores = [PairScore(0.0, rejection=why) if why else next(answers) for why in rejections]
    for each in scores:
        if not (isinstance(each, PairScore) and 0 <= each.score <= 1):
            raise EngineError(f"{name} gave {each!r} where a PairScore between 0 and 1 was expected.")
    return scores


class FirstPasses:
    """Cheap tests for faults that a model may score well: copies, mojibake, wrong languages and numbers."""

    def __init__(self, pair: Pair, settings: PassSettings) -> None:
        self._pair, self._settings = pair, settings
        self._labels = [label_of(language) if settings.language_id else None for language in pair]
        self.unknown_languages = [
            language
            for language, label in zip(pair, self._labels, strict=True)
            if settings.language_id and not label
        ]
        """Those that cannot be identified, and so are not tested."""

    def rejection(self, source: str, target: str) -> Rejection | None:
        if not (source.strip() and target.strip()):
            return "empty"
        if self._settings.copy_detection and is_copy(source, target):
            return "copy"
        if self._settings.encoding_check and _MOJIBAKE.search(f"{source}\n{target}"):
            return "mojibake"
        for text, label, other in zip((source, target), self._labels, reversed(self._labels), strict=True):
            if label and is_in_another_language(text, label, other):
                return "wrong-language"
        if self._settings.same_numbers and numbers_differ(source, target, self._pair):
            return "different-numbers"
        return None


def is_copy(source: str, target: str) -> bool:
    """Whether most words of the longer side stand in the other too. So it is with no words at all."""
    one, other = (Counter(_WORD.findall(text.casefold())) for text in (source, target))
    return (one & other).total() >= _COPIED_SHARE * max(one.total(), other.total())
