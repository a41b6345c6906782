"""Characters that a reader cannot see, and characters that a model lacks and would drop without a word."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.words import frequencies, frequency, without_accents
from jhu_robust.text.graphemes import GRAPHEME
from jhu_robust.text.markers import GAP, MARK
from jhu_robust.text.spans import LETTER, Found
from jhu_robust.text.stages.spans import hidden
from jhu_robust.text.stages.stage import Change, Piece, Stage, TrainingPair
from jhu_robust.text.stages.usual_case import WordCosts

# Joiners and variation selectors shape emoji and Arabic or Indic letters, but do nothing beside these.
_UNSHAPED = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\s\x21-\x7e’«»“”…"
_ALWAYS = (
    r"\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164"
    r"\ufeff\uffa0"
)
_SHAPING = r"\u200c\u200d\ufe00-\ufe0f\U000e0001-\U000e01ef"
_INVISIBLE = regex.compile(
    rf"[{_ALWAYS}]+|(?<![^{_UNSHAPED}])(?!\ufe0f\u20e3)[{_SHAPING}][{_SHAPING}{_ALWAYS}]*"
)

_PLAIN = dict(zip("‘’‚‹›´`“”„«»–—−‐", "'''''''\"\"\"\"\"----", strict=True))
_PLAIN |= {"…": "...", "œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "ß": "ss"}
_UNIT = regex.compile(rf"\d[\d.,]{{0,20}}+\p{{No}}+|{LETTER}+|{GRAPHEME}")
_WORD_WITH_A_GAP = regex.compile(rf"(?<![\p{{L}}{GAP}])\p{{L}}*+{GAP}[\p{{L}}{GAP}]*+")
_A_WORD_OF_THE_LANGUAGE = 1e-6
_FILLS_A_GAP = 1e-7
_LONGEST_WORD = 1000
"""A longer run of letters is data, over which a model would labour for minutes. It is carried as a span."""


class Normalizing(Stage):
    """Rewrites characters in a way that a reader cannot see, so nothing has to be undone."""

    name = "characters"
    shapes_targets = True

    def __init__(self, pair: Pair, rewrite: Callable[[str], str], shapes_training: bool) -> None:
        super().__init__(pair)
        self._rewrite, self.shapes_training = rewrite, shapes_training

    def change(self, piece: Piece) -> Change | None:
        text = self._rewrite(piece.text)
        return None if text == piece.text else Change([piece.with_text(text)])


class Characters(Stage):
    """A word of the language gets plain letters. Anything else that the model cannot read becomes a span.

    A model that lacks `ï` also writes `na?f`, and the list of words knows what it meant.
    """

    name = "characters"

    def __init__(self, pair: Pair, word_costs: WordCosts) -> None:
        super().__init__(pair)
        self._word_costs, self._lacks = word_costs, cache(self._is_lacking)

    def _is_lacking(self, character: str) -> bool:
        """It is tried between two letters, where no tokenizer drops it, unless the model lacks those too."""
        if character.isspace() or MARK.match(character):
            return False
        return (
            self._word_costs([f"a{character}a" if character != "a" and not self._lacks("a") else character])[
                0
            ]
            is None
        )

    def is_readable(self, text: str) -> bool:
        return not any(map(self._lacks, set(text)))

    def change(self, piece: Piece) -> Change | None:
        if self.is_readable(piece.text) and len(piece.text) <= _LONGEST_WORD:
            return Change([piece], self.filled)
        plain = piece.with_text(_UNIT.sub(lambda unit: self._in_plain_letters(unit[0]), piece.text))
        carried = [
            Found(*unit.span(), any(map(str.isalnum, unit[0])))
            for unit in _UNIT.finditer(plain.text)
            if len(unit[0]) > _LONGEST_WORD or not self.is_readable(unit[0])
        ]
        inner, reveal = hidden(plain, carried) or Change([plain])
        return Change(inner, lambda answer: reveal(self.filled(answer)))

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        return [(source.with_text(self._plain(source.text)), target) for source, target in pairs]

    def _in_plain_letters(self, unit: str) -> str:
        """A name is left as it is, and so is whatever has no plain form."""
        if self.is_readable(unit):
            return unit
        if unit.isalpha() and frequency(unit, frequencies(self.language)) < _A_WORD_OF_THE_LANGUAGE:
            return unit
        return plain if self.is_readable(plain := self._plain(unit)) else unit

    def _plain(self, text: str) -> str:
        """Each character that is lacking becomes the most similar one that is not, if there is any."""

        def nearest(character: str) -> str:
            # `10⁶` is not `106`.
            compatible = None if character.isnumeric() else unicodedata.normalize("NFKC", character)
            forms = (
                character,
                _PLAIN.get(character),
                character.lower(),
                compatible,
                without_accents(character),
            )
            return next((form for form in forms if form and self.is_readable(form)), character)

        return text if self.is_readable(text) else "".join(map(nearest, text))

    def filled(self, translation: str) -> str:
        """Gives the translation with a letter, or nothing, wherever the model could not write one."""
        if GAP not in translation:
            return translation
        return " ".join(_WORD_WITH_A_GAP.sub(self._word_meant, translation).split())

    def _word_meant(self, match: regex.Match[str]) -> str:
        word, listed = match[0], frequencies(self.target_language)
        forms = [
            word.replace(GAP, letter)
            for letter in self._lacking_letters
            if word[0] == GAP or letter.islower()
        ]
        best = max(forms, key=lambda form: frequency(form, listed), default="")
        is_known = frequency(best, listed) >= _FILLS_A_GAP
        # Alone it may be any symbol, but at the start of a sentence it is a word such as `À`.
        starts_a_sentence = match.string[max(0, match.start() - 2) : match.start()] in ("", ". ", "! ", "? ")
        return best if is_known and (word != GAP or starts_a_sentence) else word.replace(GAP, "")

    @cached_property
    def _lacking_letters(self) -> list[str]:
        common = "".join(
            word
            for word, share in frequencies(self.target_language).items()
            if share >= _A_WORD_OF_THE_LANGUAGE
        )
        letters = [letter for letter in sorted(set(common)) if letter.isalpha()]
        return list(filter(self._lacks, [*letters, *map(str.upper, letters)]))


def without_invisible(text: str) -> str:
    """Removes soft hyphens, zero-width spaces, direction marks and the like."""
    if text.isascii():
        return text
    while (visible := _INVISIBLE.sub("", text)) != text:
        text = visible
    return text


def composed(text: str) -> str:
    """The lists of words have each accent in one character with its letter."""
    return unicodedata.normalize("NFC", text)
