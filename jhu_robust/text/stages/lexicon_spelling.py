"""Mends a word that a model has never seen into one of the model's own, for `decoding.rare_words: [mend]`."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.slips import LONGEST_CORRECTED, CommonWords, unstretched
from jhu_robust.text.evidence.words import PROSE_WORD, without_accents
from jhu_robust.text.spans import WORD
from jhu_robust.text.stages.characters import composed
from jhu_robust.text.stages.rare_words import Lexicon
from jhu_robust.text.stages.rewording import reworded
from jhu_robust.text.stages.stage import Change, Piece, Stage

_KNOWN_NAME_FACTOR = 20
"""A word with a capital becomes one of a model's words only if that is this many times above rare."""


class LexiconSpelling(Stage):
    """The model's own words are all right. Any other becomes the commonest one that is a slip away."""

    name = "spelling"
    # The lexicon is made from the training text, so there is nothing to mend in that.
    shapes_training = False

    def __init__(self, pair: Pair, lexicon: Lexicon) -> None:
        super().__init__(pair)
        self._lexicon, self._mended = lexicon, lru_cache(100_000)(self._nearest)

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        return reworded(pieces, self._with_known_words)

    def _with_known_words(self, text: str, line: Sequence[Piece]) -> str:
        return PROSE_WORD.sub(lambda whole: WORD.sub(lambda word: self._mended(word[0]), whole[0]), text)

    @cached_property
    def _common(self) -> CommonWords:
        return CommonWords(self._lexicon.counts, self._lexicon.rare_below)

    def _nearest(self, word: str) -> str:
        key, common = composed(word.lower()), self._common
        if (
            key in self._lexicon.counts
            or not key.isalpha()
            or not word[1:].islower()
            or len(key) > LONGEST_CORRECTED
        ):
            return word
        plain = map(without_accents, [key, *unstretched(key)])
        found = [form for each in plain for form in (each, common.marked.get(each)) if form in common.shares]
        if not found:
            least = self._lexicon.rare_below * (1 if word.islower() else _KNOWN_NAME_FACTOR)
            found = [each for each in common.near(key, 1, least) if each.isalpha()]
        best = max(filter(None, found), key=common.shares.__getitem__, default=word)
        return best if word.islower() else best.capitalize()
