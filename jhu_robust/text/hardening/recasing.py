"""Gives text that was typed in one case its ordinary case."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import regex

from jhu_robust.text.casing import LineCase, line_case
from jhu_robust.text.hardening.words import PROSE_WORD, frequency, in_case

WordCosts = Callable[[Sequence[str]], Sequence[float | None]]
"""`Translator.word_costs`."""

_CACHED_WORDS, _LONGEST_WORD = 100_000, 40
_ENGLISH_I = regex.compile(r"(?<![\w.'’-])i(?![\w)-]|\.\w| (?:in|is|be|from|[=<>+]) )")
_IN_CAPITALS = r"\p{Lu}+(?:['’]\p{Lu}+)?"
_RUN_IN_CAPITALS = regex.compile(rf"\b{_IN_CAPITALS}(?: {_IN_CAPITALS})*\b")
_STRETCHED = regex.compile(r"(?![IVXLC]+$).*(\p{L})\1\1")
_FIRST_LETTER = regex.compile(r"^[^\w'’]{0,8}\p{Ll}(?=\p{Ll}*\b(?!\.\w))")
_AFTER_A_STOP = regex.compile(r"(?<=[.!?] )\p{Ll}")
_CHANGE_OF_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_SHARE_OF_CAPITALS = 0.8
_LISTED, _EVERYDAY, _GRAMMATICAL = 1e-5, 1e-4, 1e-3
"""Frequencies. An everyday word is unlikely to be an acronym, and a grammatical one to be a name."""
_SHORTEST_SHOUTED, _LONGEST_ACRONYM = 4, 5
_MARGIN = 1.5
"""Capitals must make a word this much cheaper, since any word has one at the start of a sentence."""


class Recaser:
    """A model's vocabulary has each word's usual form at the least cost, which shows names and nouns."""

    def __init__(self, language: str, frequencies: Mapping[str, float], word_costs: WordCosts) -> None:
        self._language, self._frequencies, self._word_costs = language, frequencies, word_costs
        self._usual_form = lru_cache(_CACHED_WORDS)(self._find_usual_form)

    def case_of(self, sentence: str) -> LineCase | None:
        """One slip of the shift key does not end a shout, and a list of acronyms is none."""
        if regex.search(r"\p{Lo}{2}|\p{Han}", sentence):
            return None
        capitals, small = sum(map(str.isupper, sentence)), sum(map(str.islower, sentence))
        # Mockery alternates the two, and says no more than lower case does.
        if " " in sentence and len(_CHANGE_OF_CASE.findall(sentence)) > max(2, (capitals + small) / 5):
            return "lower"
        is_shouted = " " in sentence and capitals >= _SHARE_OF_CAPITALS * (capitals + small)
        case = line_case(sentence.upper() if is_shouted else sentence)
        if case == "upper" and self._frequencies:
            words = (word for word in PROSE_WORD.findall(sentence) if len(word) > 2)
            return (
                case
                if any(len(w) > _LONGEST_ACRONYM or self._is_at_least(w, _EVERYDAY) for w in words)
                else None
            )
        return case

    def lowered(self, sentence: str, case: LineCase | None) -> str:
        """Without the capitals that only shout. `case` is the one that the whole sentence is in."""
        if case:
            return in_case(sentence, "lower", self._language)
        return _RUN_IN_CAPITALS.sub(self._without_emphasis, sentence)

    def recased(self, sentence: str, case: LineCase | None) -> str:
        def capital(letter: regex.Match[str]) -> str:
            return in_case(letter[0], "upper", self._language)

        if case:
            sentence = PROSE_WORD.sub(lambda word: self._usual_form(word[0]), sentence)
            sentence = _AFTER_A_STOP.sub(capital, sentence)
        if self._language == "en":
            sentence = _ENGLISH_I.sub("I", sentence)
        return _FIRST_LETTER.sub(capital, sentence)

    def _without_emphasis(self, run: regex.Match[str]) -> str:
        """`AIDS` and `WHO` are words too, so only the commonest are taken for emphasis."""
        words = run[0].split(" ")
        is_stretched = self._frequencies and any(
            len(w) > _LONGEST_ACRONYM and _STRETCHED.match(w) for w in words
        )
        everyday = [word for word in words if self._is_at_least(word, _EVERYDAY)]
        is_shouted = 2 * len(everyday) > len(words) and len(" ".join(everyday)) >= _SHORTEST_SHOUTED
        if not (is_shouted or is_stretched):
            return run[0]
        return " ".join(
            self._usual_form(in_case(word, "lower", self._language))
            if self._is_at_least(word, _LISTED) or len(word) > _LONGEST_ACRONYM
            else word
            for word in words
        )

    def _is_at_least(self, word: str, share: float) -> bool:
        return frequency(in_case(word, "lower", self._language), self._frequencies) >= share

    def _find_usual_form(self, word: str) -> str:
        if not 2 < len(word) <= _LONGEST_WORD or not word.islower():
            return word
        head, *rest = regex.split("(['’])", word, maxsplit=1)
        if rest:
            apostrophe, tail = rest
            if len(head) <= 2:
                return head + apostrophe + self._usual_form(tail)
            return self._usual_form(head) + apostrophe + tail
        if self._is_at_least(word, _GRAMMATICAL):
            return word
        upper = in_case(word, "upper", self._language)
        forms = [word, in_case(word[0], "upper", self._language) + word[1:], upper]
        lower, *others = self._word_costs(forms)
        cheaper = [
            (cost, form)
            for cost, form in zip(others, forms[1:], strict=True)
            if cost is not None and lower is not None and cost + _MARGIN < lower
        ]
        return min(cheaper)[1] if cheaper else word
