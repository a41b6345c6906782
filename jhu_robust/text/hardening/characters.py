"""Characters that a model's vocabulary lacks, which it would drop without a word."""

import unicodedata
from collections.abc import Mapping
from functools import cache, cached_property

import regex

from jhu_robust.text.graphemes import GRAPHEME
from jhu_robust.text.hardening.recasing import WordCosts
from jhu_robust.text.hardening.words import frequency
from jhu_robust.text.markers import GAP, PLACEHOLDER
from jhu_robust.text.noise.realistic import without_accents
from jhu_robust.text.placeholders import Hidden
from jhu_robust.text.spans import LETTER

_PLAIN = dict(zip("‘’‚‹›´`“”„«»–—−‐", "'''''''\"\"\"\"\"----", strict=True))
_PLAIN |= {"…": "...", "œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "ß": "ss"}
_UNIT = regex.compile(rf"{PLACEHOLDER}|\d[\d.,]{{0,20}}+\p{{No}}+|{LETTER}+|{GRAPHEME}")
_NEIGHBOURING_SPANS = regex.compile(rf"{PLACEHOLDER}(?:\s*{PLACEHOLDER})*")
_WORD_WITH_A_GAP = regex.compile(rf"(?<![\p{{L}}{GAP}])\p{{L}}*+{GAP}[\p{{L}}{GAP}]*+")
_A_WORD_OF_THE_LANGUAGE = 1e-6
_FILLS_A_GAP = 1e-7


class Alphabet:
    """The characters that a model can read and write."""

    def __init__(self, word_costs: WordCosts) -> None:
        self.lacks = cache(
            lambda character: not character.isspace() and word_costs([f"a{character}a"])[0] is None
        )

    def has(self, text: str) -> bool:
        return not any(map(self.lacks, set(text) - {PLACEHOLDER}))

    def readable(self, sentence: Hidden, frequencies: Mapping[str, float]) -> Hidden:
        """A word of the language gets plain letters. Anything else, such as a name, becomes a span."""
        if self.has(sentence.text):
            return sentence
        earlier, spans = iter(sentence.spans), []

        def replaced(match: regex.Match[str]) -> str:
            unit = match[0]
            if unit != PLACEHOLDER:
                is_a_name = unit.isalpha() and frequency(unit, frequencies) < _A_WORD_OF_THE_LANGUAGE
                if self.has(unit):
                    return unit
                if not is_a_name and self.has(plain := self.plain(unit)):
                    return plain
            spans.append(next(earlier) if unit == PLACEHOLDER else unit)
            return PLACEHOLDER

        text, left = _UNIT.sub(replaced, sentence.text), iter(spans)
        runs = _NEIGHBOURING_SPANS.findall(text)
        joined = [Hidden(run, [next(left) for _ in range(run.count(PLACEHOLDER))]).shown() for run in runs]
        return Hidden(_NEIGHBOURING_SPANS.sub(PLACEHOLDER, text), joined)

    def plain(self, text: str) -> str:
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
            return next((form for form in forms if form and self.has(form)), character)

        return text if self.has(text) else "".join(map(nearest, text))


class GapFiller:
    """A model that lacks `ï` writes `na?f`, and the list of words knows what it meant."""

    def __init__(self, alphabet: Alphabet, frequencies: Mapping[str, float]) -> None:
        self._alphabet, self._frequencies = alphabet, frequencies

    def filled(self, translation: str) -> str:
        return " ".join(_WORD_WITH_A_GAP.sub(self._word, translation).split())

    def _word(self, match: regex.Match[str]) -> str:
        word = match[0]
        forms = [word.replace(GAP, letter) for letter in self._letters if word[0] == GAP or letter.islower()]
        best = max(forms, key=lambda form: frequency(form, self._frequencies), default="")
        is_known = frequency(best, self._frequencies) >= _FILLS_A_GAP
        # Alone it may be any symbol, but at the start of a sentence it is a word such as `À`.
        return best if is_known and (word != GAP or match.start() == 0) else word.replace(GAP, "")

    @cached_property
    def _letters(self) -> list[str]:
        common = "".join(
            word for word, share in self._frequencies.items() if share >= _A_WORD_OF_THE_LANGUAGE
        )
        letters = [letter for letter in sorted(set(common)) if letter.isalpha()]
        return list(filter(self._alphabet.lacks, [*letters, *map(str.upper, letters)]))
