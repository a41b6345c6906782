"""Corrects a word where the whole line speaks for it.

Each word has its readings. The line's other words and its register show what kind of writer typed it, and so
how likely a slip or a casual habit is. The word's neighbours, the languages around it and its document have
the last say.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import mul, truediv
from typing import NamedTuple

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.chat_lists import chat_list
from jhu_robust.text.evidence.context import UNKNOWN, Doubt, Option, fit, has_context, model_words, resolved
from jhu_robust.text.evidence.foreign import foreign_weight
from jhu_robust.text.evidence.habits import Needs
from jhu_robust.text.evidence.readings import Reading, Readings
from jhu_robust.text.evidence.slips import IS_A_WORD, LONGEST_CORRECTED
from jhu_robust.text.evidence.words import (
    EVERYDAY,
    PROSE_WORD,
    frequencies,
    key_of,
    starts_a_sentence,
    without_accents,
)
from jhu_robust.text.stages.register import Register, Registers
from jhu_robust.text.stages.rewording import reworded
from jhu_robust.text.stages.stage import Change, Piece, Stage


class _Writer(NamedTuple):
    by_hand: float
    at_random: float
    """These two are the chance of each kind of slip at a letter."""
    habits: float
    """How much of the casual habits the writer has."""
    new_words: float
    """How much more often than usual the writer has words that no dictionary has."""


# A careful writer, a casual one, and a careless one.
_WRITERS = (
    _Writer(by_hand=1e-5, at_random=0.0, habits=0.001, new_words=1.0),
    _Writer(by_hand=1.5e-3, at_random=0.0, habits=1.0, new_words=2.0),
    _Writer(by_hand=2e-3, at_random=0.05, habits=0.1, new_words=0.5),
)
_SHARE_OF_CARELESS_LINES = 0.03
_MOST_CASUAL = 0.99
_LEAST_CARELESS_FOR_NO_WORD, _LEAST_CARELESS, _LEAST_CARELESS_FOR_A_NAME = 0.002, 0.02, 0.3
"""The careless writer counts only if the other words make it so likely, beside the likeliest writer."""

# A wrong correction is worse than none, so a correction must be so many times likelier than the typed word.
_MARGIN, _FOR_A_NEW_WORD, _FOR_A_NEW_WORD_THAT_IS_NO_NAME = 1.5, 25.0, 5.0
# Each of these reasons makes a word so many times likelier.
_CAPITAL, _CAPITAL_WITHIN_A_SENTENCE, _REPEATED, _ELSEWHERE_IN_THE_DOCUMENT = 5.0, 30.0, 30.0, 5.0
_AGAINST_THE_LINE = {Needs.NO_ACCENTS: 0.03, Needs.NO_APOSTROPHES: 0.2, Needs.FIRST_PERSON: 0.0}
"""Someone who writes some accents or apostrophes has most likely left out the others on purpose."""

_MOST_FROM_NEIGHBOURS = 7.0
"""As a logarithm. A correction that needs more is not considered."""
_MOST_OPTIONS = 6
_RARE, _UNLISTED = 1e-6, 1e-8
_LONGEST_ACRONYM = 3
_WORDS_OF_ONE_LETTER = {"en": "ai", "fr": "aàyô", "de": ""}
_ACCENT_AS_APOSTROPHE = regex.compile(r"(?<=\p{L})[´`‘](?=\p{L})")
_APOSTROPHE = regex.compile(r"\p{L}['’]\p{L}")
_BEFORE_A_NAME = regex.compile(r" \p{Lu}\p{Ll}|-")
_MEANT_AS_TYPED = regex.compile(
    r"""(?<=(?<![\w-])-{1,2}|[@\#/<])  # an option as in `-rf`, a handle, or a part of a path
      | (?<=-)\w\b | \w[-.)]           # a letter as in `a-t-il` and `b)`
      | (?<=["“«„])\w++["”»“]          # a word that is only quoted""",
    regex.VERBOSE,
)

_ByWriter = Sequence[float]


class _Word(NamedTuple):
    match: regex.Match[str]
    reading: Reading
    as_it_is: _ByWriter
    """The chance of typing this word and meaning it."""
    meanings: Mapping[str, _ByWriter]
    """The chance of typing it and meaning each of these."""
    evidence: _ByWriter
    """The logarithm of the chance of typing it for any reason."""
    may_be_a_name: bool


class Spelling(Stage):
    name = "spelling"

    def __init__(self, pair: Pair, settled: Container[str] = ()) -> None:
        """The words in `settled` are left as they are."""
        super().__init__(pair)
        self._settled, self._registers = settled, Registers(self.language)
        self._weights = lru_cache(100_000)(self._weigh)
        self._most_from_neighbours = _MOST_FROM_NEIGHBOURS * has_context(self.language)

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        return reworded(pieces, self._corrected) if frequencies(self.language) else [None] * len(pieces)

    @cached_property
    def _readings(self) -> Readings:
        return Readings(self.language)

    def _corrected(self, text: str, line: Sequence[Piece]) -> str:
        text, typed = _ACCENT_AS_APOSTROPHE.sub("'", text), line[0].line.text
        register = self._registers.of(line[0].line)
        words, casual = list(self._words(text, typed, register)), min(register.chance(), _MOST_CASUAL)
        totals = [
            math.log(share) + sum(word.evidence[n] for word in words)
            for n, share in enumerate((1 - casual, casual, _SHARE_OF_CARELESS_LINES))
        ]
        shows_names = not (typed.islower() or typed.isupper())
        doubts = [
            Doubt(*word.match.span(), options)
            for word in words
            if word.meanings and (writers := self._writers(word, totals))
            if len(options := self._options(word, writers, register, shows_names)) > 1
        ]
        return resolved(text, doubts, self.language)

    def _words(self, text: str, typed_line: str, register: Register) -> Iterator[_Word]:
        found = list(PROSE_WORD.finditer(text))
        keys = [key_of(each[0]) for each in found]
        line_has = {
            Needs.NOTHING: True,
            Needs.NO_ACCENTS: without_accents(typed_line) == typed_line,
            Needs.NO_APOSTROPHES: not _APOSTROPHE.search(typed_line),
        }
        met = frozenset(needs for needs, is_met in line_has.items() if is_met)
        for place, (match, key) in enumerate(zip(found, keys, strict=True)):
            if not self._may_be_corrected(match, key):
                continue
            reading, beside = self._readings.of(key), keys[max(0, place - 1) : place + 2]
            is_first_person = "ich" in beside or beside[-1] == "mich"
            meanings, mistyped = self._weights(key, met | {Needs.FIRST_PERSON} if is_first_person else met)
            own = self._as_it_is(match, reading, register)
            may_be_foreign = meanings and reading.listed < EVERYDAY
            foreign = foreign_weight(keys, place, self.language) if may_be_foreign else 0.0
            as_it_is = [own * (1 if reading.is_known else each.new_words) + foreign for each in _WRITERS]
            is_a_name = (
                len(key) == 1
                or _stands_as_a_name(match)
                or (match[0][0].isupper() and reading.listed < _UNLISTED)
            )
            # A name may be spelt in any way, so it says nothing of its writer.
            evidence = [
                0.0
                if is_a_name
                else math.log(meant + slipped) - len(key) * (writer.by_hand + writer.at_random)
                for meant, slipped, writer in zip(as_it_is, mistyped, _WRITERS, strict=True)
            ]
            yield _Word(match, reading, as_it_is, meanings, evidence, is_a_name)

    def _may_be_corrected(self, match: regex.Match[str], key: str) -> bool:
        """Words such as `iPhone`, `NATO` and `mp3` are meant as they are."""
        word = match[0]
        listed = chat_list(self.language).abbreviations.get(key)
        if listed and not listed.is_ambiguous:  # chat is no slip, even where it is not written out
            return False
        if key in self._settled or _MEANT_AS_TYPED.match(match.string, match.start()):
            return False
        if len(word) == 1:
            return word.islower() and key not in _WORDS_OF_ONE_LETTER.get(self.language, key)
        if len(set(key)) == 1:  # as in `yyyy-mm-dd`
            return False
        return (
            word[1:] == word[1:].lower() and len(word) <= LONGEST_CORRECTED and bool(IS_A_WORD.fullmatch(key))
        )

    def _as_it_is(self, match: regex.Match[str], reading: Reading, register: Register) -> float:
        """Gives how often the word is meant as it is in such a place."""
        weight = reading.as_it_is
        if match[0][0].isupper() and not (reading.is_known and reading.listed >= EVERYDAY):
            is_telling = _stands_as_a_name(match) and self.language != "de"  # every German noun has a capital
            weight *= _CAPITAL_WITHIN_A_SENTENCE if is_telling else _CAPITAL
        # A slip is seldom made twice.
        is_uncommon = reading.listed < (_RARE if reading.is_suspect else EVERYDAY)
        return weight * (_REPEATED if is_uncommon and register.counts[key_of(match[0])] > 1 else 1)

    def _weigh(self, key: str, met: frozenset[Needs]) -> tuple[Mapping[str, _ByWriter], _ByWriter]:
        """Gives the weights of the meanings that have a chance, and the sums of the weights of all."""
        weights: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(_WRITERS))
        reading = self._readings.of(key)
        for each in reading.meanings:
            by_habit = each.by_habit * (1 if each.needs in met else _AGAINST_THE_LINE[each.needs])
            for n, writer in enumerate(_WRITERS):
                weights[each.words][n] += (
                    by_habit * writer.habits
                    + each.by_hand * writer.by_hand**each.slips
                    + each.at_random * writer.at_random**each.slips
                )
        least = reading.as_it_is * math.exp(-self._most_from_neighbours)
        likely = {words: own for words, own in weights.items() if max(own) > least}
        return likely, [sum(own[n] for own in weights.values()) for n in range(len(_WRITERS))]

    def _writers(self, word: _Word, totals: _ByWriter) -> _ByWriter | None:
        """Gives how likely each writer is by the other words, so that a rare word is not its own proof.

        It gives None for a name that no writer who is likely would have mistyped.
        """
        others = [total - own for total, own in zip(totals, word.evidence, strict=True)]
        careful, casual, careless = (math.exp(each - max(others)) for each in others)
        is_a_casual_noun = self.language == "de" and casual == 1
        if word.may_be_a_name and careless < _LEAST_CARELESS_FOR_A_NAME and not is_a_casual_noun:
            return None
        # A word that is right in itself, such as `inn` or `your`, needs clearer evidence.
        if word.reading.is_known and not word.reading.is_suspect:
            casual *= casual and casual / (careful + casual)
            careless *= careless > _LEAST_CARELESS_FOR_A_NAME
        is_unlisted = word.reading.listed < _UNLISTED
        least = _LEAST_CARELESS_FOR_NO_WORD if is_unlisted else _LEAST_CARELESS
        return careful, casual, careless * (careless > least)

    def _options(
        self, word: _Word, writers: _ByWriter, register: Register, shows_names: bool
    ) -> list[Option]:
        """`shows_names` says that the line has capitals, so that a word without one is hardly a name."""
        typed, reading = word.match[0], word.reading
        margins = [_MARGIN, _MARGIN, 1.0]
        if not reading.is_known:
            # Almost any few letters are someone's acronym, however much they look like a slip.
            is_short = 1 < len(typed) <= _LONGEST_ACRONYM
            more = max(1.0, min(reading.listed, _RARE) / reading.as_it_is) if is_short else 1.0
            of_casual = (
                _FOR_A_NEW_WORD_THAT_IS_NO_NAME if shows_names and typed.islower() else _FOR_A_NEW_WORD
            )
            margins = [_FOR_A_NEW_WORD * more, of_casual * more, 1.0 if shows_names else _FOR_A_NEW_WORD]
        as_it_is, wary = sum(map(mul, writers, word.as_it_is)), list(map(truediv, writers, margins))
        options = []
        for words, weights in word.meanings.items():
            is_on_topic = reading.listed < _RARE and register.counts[words]
            odds = (
                sum(map(mul, wary, weights)) * (_ELSEWHERE_IN_THE_DOCUMENT if is_on_topic else 1) / as_it_is
            )
            if odds > math.exp(-self._most_from_neighbours):
                read = model_words(words)
                options.append(
                    Option(_written_like(typed, words), math.log(odds) - fit(read, self.language), read)
                )
        options.sort(key=lambda option: -option.score)
        # The model of word triples has learned common misspellings too, in the places of the right words.
        unchanged = Option(typed, 0.0, (UNKNOWN,) if reading.is_suspect else (key_of(typed),))
        return [unchanged, *options[:_MOST_OPTIONS]]


def _stands_as_a_name(word: regex.Match[str]) -> bool:
    """Whether it has a capital within its sentence, or before another name."""
    return word[0][0].isupper() and bool(
        not starts_a_sentence(word) or _BEFORE_A_NAME.match(word.string, word.end())
    )


def _written_like(word: str, key: str) -> str:
    key = regex.sub("σ$", "ς", key)
    key = key.replace("'", "’") if "’" in word else key
    return key[0].upper() + key[1:] if word[0].isupper() else key
