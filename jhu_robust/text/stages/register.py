"""How casually a line was written, by its own signs and by those of its document.

Every repair of words weighs this: `u` in a post is `you`, and `u` in a proof is a variable.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from jhu_robust.text.evidence.chat_lists import chat_list
from jhu_robust.text.evidence.words import key_of
from jhu_robust.text.stages.stage import Line

# All weights are logarithms of odds, so they add up.
_WITHOUT_SIGNS = -3.5
_CHAT_WORD, _PERSONAL_WORD = 3.0, 1.5
_SIGNS = {
    "a small first letter": (2.5, r"^\W{0,3}(?:[@#]\w+\W+){0,5}\p{Ll}++(?!\w)"),
    "a later sentence with a small first letter": (1.0, r"\p{Ll}{4}[.!?] \p{Ll}"),
    "no stop at the end": (1.0, r"[\p{L}\p{N}]\s*$"),
    "an exclamation": (0.7, r"!"),
    "doubled marks": (1.3, r"[!?]{2}|\.\."),
    "an emoji or an emoticon": (2.5, r"(?![©®™])\p{Extended_Pictographic}|(?<!\S)(?:[:;]-?[()DPp]|<3|\^\^)"),
    "a handle or a hashtag": (2.0, r"(?<!\S)(?:[@#]\p{L}|/?[ur]/\w)"),
    "a drawn-out word": (2.5, r"(\p{Ll})\1\1(?:\1|(?<!www)\b(?<!\b[ix]+))"),
    "a command's option": (-3.0, r"(?<!\S)--?[a-z]|\*\.\w"),
}
_PATTERNS = [(weight, regex.compile(pattern)) for weight, pattern in _SIGNS.values()]
_SMALL_I, _SMALL_I_WEIGHT = regex.compile(r"(?<![^\s(\"])i(?:['’]\w| (?!(?:in|is|be|from|and)\b)\p{L})"), 3.0
_WORD = regex.compile(r"(?<![\w./@#-])\w++(?:['’]\w++)*+(?![/-]|\.\w)")
_LONGEST_ACRONYM = 3
_FROM_A_FORMAL_DOCUMENT, _FROM_A_CASUAL_ONE = -1.5, 3.5
_ODDS_OF_A_NEUTRAL_DOCUMENT = -2.0


class Register(NamedTuple):
    odds: float
    """The logarithm of the odds that the line is casual."""
    chat_words: frozenset[str]
    """The line's words that have raised those odds."""
    counts: Counter[str]
    """How often the document has each word, by its `key_of`."""

    def chance(self, apart_from: str = "") -> float:
        """The chance that the line is casual. A word that is being judged must not be its own proof."""
        odds = self.odds - _CHAT_WORD * (apart_from in self.chat_words)
        return 1 / (1 + math.exp(-odds))


class Registers:
    """Gives each line's register. It reads a document once, as long as its lines come one after another."""

    def __init__(self, language: str) -> None:
        self._language, self._list = language, chat_list(language)
        self._last: tuple[Sequence[str], dict[str, Register], float] = ((), {}, 0.0)

    def of(self, line: Line) -> Register:
        if len(line.document) < 2:
            return self._alone(line.text)
        document, registers, total = self._last
        if document is not line.document:
            registers = {text: self._alone(text) for text in line.document if text.strip()}
            counts = Counter(key_of(word) for text in registers for word in _WORD.findall(text))
            registers = {text: each._replace(counts=counts) for text, each in registers.items()}
            total = sum(each.odds for each in registers.values())
            self._last = line.document, registers, total
        # The line's text is not the document's once its markup has been taken out.
        own, in_document = self._alone(line.text), registers.get(line.document[line.place])
        if not in_document or len(registers) < 2:
            return own
        others = (total - in_document.odds) / (len(registers) - 1) - _ODDS_OF_A_NEUTRAL_DOCUMENT
        odds = own.odds + min(max(others, _FROM_A_FORMAL_DOCUMENT), _FROM_A_CASUAL_ONE)
        return own._replace(odds=odds, counts=in_document.counts)

    def _alone(self, text: str) -> Register:
        words = _WORD.findall(text)
        counts = Counter(map(key_of, words))
        # With capitals, a word may be a name or an acronym, unless it starts the line or is too long.
        first = [word for word in words[:1] if word.istitle() and len(word) > 2]
        shouted = [word for word in words if len(word) > _LONGEST_ACRONYM] if text.isupper() else []
        chat_words = self._list.signs.intersection(
            map(key_of, [*first, *shouted, *filter(str.islower, words)])
        )
        odds = _WITHOUT_SIGNS + sum(weight for weight, sign in _PATTERNS if sign.search(text))
        odds += _CHAT_WORD * len(chat_words) + _PERSONAL_WORD * (not self._list.personal.isdisjoint(counts))
        odds += _SMALL_I_WEIGHT * bool(self._language == "en" and _SMALL_I.search(text))
        return Register(odds, chat_words, counts)
