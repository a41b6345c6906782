"""Gives text that was typed in one case its ordinary case."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import regex

from jhu_robust.text.casing import LineCase, capitalised_start, line_case
from jhu_robust.text.hardening.words import PROSE_WORD, frequency

WordCosts = Callable[[Sequence[str]], Sequence[float | None]]
"""`Translator.word_costs`."""

_CACHED_WORDS = 100_000
_ENGLISH_I = regex.compile(r"(?<![\w.'’-])i(?![\w)-]|\.\w)")
_IN_CAPITALS = r"\p{Lu}+(?:['’]\p{Lu}+)?"
_RUN_IN_CAPITALS = regex.compile(rf"\b{_IN_CAPITALS}(?: {_IN_CAPITALS})*\b")
_CHANGE_OF_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_SHARE_OF_CAPITALS = 0.8
_EVERYDAY, _GRAMMATICAL = 1e-5, 1e-3
"""The frequencies above which a word is unlikely to be an acronym, and a name."""
_SHORTEST_SHOUTED, _LONGEST_ACRONYM = 4, 5
_MARGIN = 1.5
"""Capitals must make a word this much cheaper, since any word has one at the start of a sentence."""


def case_of(sentence: str) -> LineCase | None:
    """One slip of the shift key does not end a shout."""
    capitals, small = sum(map(str.isupper, sentence)), sum(map(str.islower, sentence))
    is_shouted = " " in sentence and capitals >= _SHARE_OF_CAPITALS * (capitals + small)
    # Mockery alternates the two, and says no more than lower case does.
    if " " in sentence and len(_CHANGE_OF_CASE.findall(sentence)) > max(2, (capitals + small) / 5):
        return "lower"
    return line_case(sentence.upper() if is_shouted else sentence)


class Recaser:
    """A model's vocabulary has each word's usual form at the least cost, which shows names and nouns."""

    def __init__(self, language: str, frequencies: Mapping[str, float], word_costs: WordCosts) -> None:
        self._is_english, self._frequencies, self._word_costs = language == "en", frequencies, word_costs
        self._usual_form = lru_cache(_CACHED_WORDS)(self._find_usual_form)

    def lowered(self, sentence: str, case: LineCase | None) -> str:
        """Without the capitals that only shout. `case` is the one that the whole sentence is in."""
        return sentence.lower() if case else _RUN_IN_CAPITALS.sub(self._without_emphasis, sentence)

    def recased(self, lowered: str, case: LineCase | None) -> str:
        sentence = PROSE_WORD.sub(lambda word: self._usual_form(word[0]), lowered) if case else lowered
        if self._is_english:
            sentence = _ENGLISH_I.sub("I", sentence)
        first = PROSE_WORD.search(sentence)
        return capitalised_start(sentence) if not first or first[0].islower() else sentence

    def _without_emphasis(self, run: regex.Match[str]) -> str:
        def is_shouted(word: str) -> bool:
            share = frequency(word, self._frequencies)
            if len(word) > _LONGEST_ACRONYM:
                return bool(share or regex.search(r"(.)\1\1", word))
            return share >= (_EVERYDAY if len(word) >= _SHORTEST_SHOUTED else _GRAMMATICAL) and len(word) > 2

        words = run[0].split(" ")
        if not any(map(is_shouted, words)):
            return run[0]
        return " ".join(
            self._usual_form(word.lower())
            if is_shouted(word) or frequency(word, self._frequencies) >= _EVERYDAY
            else word
            for word in words
        )

    def _find_usual_form(self, word: str) -> str:
        stem, *rest = regex.split("(['’])", word, maxsplit=1)
        if rest:
            is_elided = len(stem) <= len(rest[1]) + 1
            return (
                stem + rest[0] + self._usual_form(rest[1])
                if is_elided
                else self._usual_form(stem) + "".join(rest)
            )
        if len(word) < 3 or not word.islower() or frequency(word, self._frequencies) >= _GRAMMATICAL:
            return word
        forms = [word, word.capitalize(), word.upper()]
        lower, *others = self._word_costs(forms)
        cheaper = [
            (cost, form)
            for cost, form in zip(others, forms[1:], strict=True)
            if cost is not None and lower is not None and cost + _MARGIN < lower
        ]
        return min(cheaper)[1] if cheaper else word
