"""Spellings that casual writers choose on purpose, such as `dont`, `deja`, `sooo`, `shud` and `gibts`."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from jhu_robust.text.evidence.slips import CommonWords, unstretched
from jhu_robust.text.evidence.sounds import Sounds
from jhu_robust.text.evidence.words import EVERYDAY, GRAMMATICAL, dictionary, is_in_dictionary


class Needs(Enum):
    """What a line must be like for a habit to be likely in it."""

    NOTHING = auto()
    NO_APOSTROPHES = auto()
    NO_ACCENTS = auto()
    FIRST_PERSON = auto()
    """The word stands beside `ich`, or before `mich`."""


class Habit(NamedTuple):
    meant: str
    chance: float
    """How often a casual writer who means that word writes it in this way."""
    needs: Needs = Needs.NOTHING


class _Rule(NamedTuple):
    typed: str
    meant: str
    chance: float
    needs: Needs = Needs.NOTHING


_RULES = {
    "en": [
        _Rule("in$", "ing", 0.08),  # goin
        _Rule("(?<=..[^aeiou])n$", "ing", 0.003),  # talkn
        _Rule("(?<=...)ah?$", "er", 0.002),  # neva
        _Rule("(?<=..)z$", "s", 0.003),  # boyz
        _Rule("^d(?=[aeiou])", "th", 0.001),  # dose
        _Rule("(?<=[aeiou])[fv]", "th", 0.0005),  # wif
        _Rule("ys$", "ies", 0.01),  # trys
    ],
    "de": [
        _Rule("(?<=[aou])e", "\u0308", 0.1, Needs.NO_ACCENTS),  # fuer
        _Rule("(?<=[hlubr])n$", "en", 0.05),  # gehn
        _Rule("(?<=..)a$", "er", 0.005),  # aba
        _Rule("(?<=..[^e])$", "e", 0.01),  # heut
        _Rule("(?<=..[sz]|.ch)$", "t", 0.01),  # jetz
    ],
    "fr": [
        _Rule("k", "qu", 0.01),  # kestion
        _Rule("(?<=..)é$", "ais", 0.001),  # jamé
        _Rule("(?<=...)mt$", "ment", 0.01),  # seulemt
    ],
}
# A short word that is glued to its neighbour, and the two words that are meant.
_GLUED = {
    "de": [
        _Rule(r"^(..+t|ist|war|kann|will|soll|muss|wird|ich|du|weil|wenn|ob|wie|mir|dir)'?s$", r"\1 es", 0.3),
        _Rule(r"^(..+(?:st|ßt))e$", r"\1 du", 0.05),  # machste
    ],
    "fr": [_Rule(r"^j'?([^aeiouyhéèê'].+)", r"je \1", 0.05)],  # jvois
}
_ELIDED = re.compile(r"(qu|[jlcdsnmt])([aeiouyhéèê].*)")
# These are the chances of the habits.
_APOSTROPHE, _ACCENTS, _UMLAUT, _ELISION = 0.5, 0.3, 0.01, 0.03
_STRETCHED, _LAST_LETTER_TWICE = 0.01, 0.002
_BY_EAR, _LONG_WORD_BY_EAR, _SPACE = 0.001, 0.004, 0.006
_SAME_SOUND, _SAME_SOUND_AS_A_CONTRACTION = 0.004, 0.05
_CLIPPED_VERB = 10.0
"""This is above 1, because `ich geh` cannot be the imperative that the frequency of `geh` mostly counts."""
_SUBJUNCTIVE = 0.15
"""A form in -e that is this much rarer is a subjunctive, such as `solle` beside `soll`."""
_CONDITIONALS = ("wäre", "hätte", "würde", "könnte", "müsste", "dürfte", "sollte", "wollte", "möchte")
_LONG_WORD = 6
_FAR_COMMONER = 20
_KNOWN_BY_EAR = 3e-6
"""The least frequency of a word that is looked up by its sound."""


class Habits:
    def __init__(self, language: str, common: CommonWords) -> None:
        self._language, self._common = language, common

    def of(self, key: str) -> Iterator[Habit]:
        """Gives what a typed word may stand for. That may be two words."""
        yield from self._marks_left_out(key, 1.0)
        for short in unstretched(key):
            yield from [Habit(short, _STRETCHED), *self._marks_left_out(short, _STRETCHED)]
        if len(key) > 2 and key[-1] == key[-2] and not is_in_dictionary(key, self._language):
            yield Habit(key[:-1], _LAST_LETTER_TWICE)
        for rule in _RULES.get(self._language, ()):
            meant = unicodedata.normalize("NFC", re.sub(rule.typed, rule.meant, key))
            if meant != key and is_in_dictionary(meant, self._language):
                yield Habit(meant, rule.chance, rule.needs)
        yield from self._glued(key)
        if self._language == "de" and self._is_a_clipped_verb(key):
            yield Habit(f"{key}e", _CLIPPED_VERB, Needs.FIRST_PERSON)
        if self._language == "en":
            yield from self._by_ear(key)

    def _marks_left_out(self, key: str, chance: float) -> Iterator[Habit]:
        if marked := self._common.marked.get(key):
            if "'" in marked:
                yield Habit(marked, chance * _APOSTROPHE, Needs.NO_APOSTROPHES)
            else:
                # Umlauts are written `ae` where they cannot be typed, so `Ware` is not `wäre`.
                yield Habit(
                    marked, chance * (_UMLAUT if set(marked) & set("äöü") else _ACCENTS), Needs.NO_ACCENTS
                )

    def _glued(self, key: str) -> Iterator[Habit]:
        language, shares = self._language, self._common.shares
        if key in dictionary(language):
            return
        for rule in _GLUED.get(language, ()):
            meant = re.sub(rule.typed, rule.meant, key)
            if meant != key and all(word in dictionary(language) for word in meant.split()):
                yield Habit(meant, rule.chance)
        if language == "fr":
            if parts := _ELIDED.fullmatch(key):
                for word in filter(None, (parts[2], self._common.marked.get(parts[2]))):
                    yield Habit(f"{parts[1]}'{word}", _ELISION, Needs.NO_APOSTROPHES)
            return
        if is_in_dictionary(key, language):
            return
        for first, second in ((key[:at], key[at:]) for at in range(2, len(key) - 1)):
            rarer, commoner = sorted((shares.get(first, 0.0), shares.get(second, 0.0)))
            if rarer >= EVERYDAY and commoner >= GRAMMATICAL:
                yield Habit(f"{first} {second}", _SPACE)

    def _is_a_clipped_verb(self, key: str) -> bool:
        """Whether it is `habe` or `wäre` without the last letter."""
        words, shares, form = dictionary(self._language), self._common.shares, f"{key}e"
        lemma = words.get(form, "")
        is_common = shares.get(form.casefold(), 0.0) > _SUBJUNCTIVE * shares.get(key.casefold(), 0.0)
        return is_common and (lemma == f"{key}en" or form in _CONDITIONALS)

    def _by_ear(self, key: str) -> Iterator[Habit]:
        shares = self._common.shares
        own = shares.get(key, 0.0)
        if not is_in_dictionary(key, "en"):
            for word in dict.fromkeys(self._sounds.written_by_ear(key)):
                if shares[word] > _FAR_COMMONER * own and dictionary("en").get(word, "I")[0].islower():
                    yield Habit(word, _LONG_WORD_BY_EAR if len(word) >= _LONG_WORD else _BY_EAR)
        if own >= EVERYDAY:
            for word in dict.fromkeys(self._sounds.sounding_the_same(key)):
                is_a_contraction = word.endswith("'re")
                yield Habit(word, _SAME_SOUND_AS_A_CONTRACTION if is_a_contraction else _SAME_SOUND)

    @cached_property
    def _sounds(self) -> Sounds:
        return Sounds(self._common.shares, _KNOWN_BY_EAR)
