"""What a typed word may stand for, before its line is looked at: itself, or a word that was mistyped."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from jhu_robust.text.evidence.chat_lists import chat_list
from jhu_robust.text.evidence.context import fit, has_context, model_words
from jhu_robust.text.evidence.habits import Habits, Needs
from jhu_robust.text.evidence.slips import CommonWords, one_slip, two_slips
from jhu_robust.text.evidence.words import frequencies, frequency, is_in_dictionary

# These are frequencies.
_LEAST_OF_A_CORRECTION = 3e-7
_LEAST_IN_THE_DICTIONARY = 3e-8
_A_WORD_OF_ITS_OWN = 2e-6
_LONE_LETTER = 5e-5
_ALL_UNLISTED_WORDS = 0.002

_SLIPS_IN_THE_LISTS = 2e-3
_TRUE_SHARE, _TRUE_SHARE_IN_THE_DICTIONARY = 0.05, 0.2
"""How much of a suspect word's frequency is left to the word itself."""
_SUSPECT_FROM, _SUSPECT_IN_THE_DICTIONARY_FROM = 0.5, 3.0
"""A word is suspect if casual writers alone would type it so many times as often as it is listed."""
_NOT_IN_THE_DICTIONARY = 0.2
"""A misspelling is less likely to stand for a name or for slang."""
_INTO_ANOTHER_WORD = 0.2
"""Most words of the dictionary that look like a slip, such as `inn`, are meant."""
_RARER_IN_CONTEXT = 30
"""Its neighbours can show that a word stands for one that is this many times rarer."""
_SIDE_BY_SIDE = 10
"""Two words that a writer glues together stand side by side this many times more often than by chance."""
_SHORTEST_WITH_TWO_SLIPS, _LONGEST_CLITIC = 5, 2
_LETTERS_IN_A_ROW, _WORDS_TO_LEARN_FROM, _SMOOTHING, _ALPHABET = 4, 30_000, 8, 30
_TRUST_IN_LETTERS = 0.85
"""Names and technical terms are spelt more oddly than the common words."""
_AFTER_AN_ELISION = re.compile(r"[aeiouyhàâéèêîïôœ]\w*")
_LONG_VOWEL_AND_SS = re.compile("(?:ei|eu|äu|au|ie)ss")


class Meaning(NamedTuple):
    """Each weight is the frequency of `words`, times the chance that they are typed in this way."""

    words: str
    by_habit: float = 0.0
    needs: Needs = Needs.NOTHING
    by_hand: float = 0.0
    at_random: float = 0.0
    slips: int = 1


class Reading(NamedTuple):
    as_it_is: float
    """How often the word is meant as it is typed."""
    listed: float
    """How often it is typed at all."""
    is_known: bool
    """Whether the dictionary has it."""
    meanings: Sequence[Meaning]

    @property
    def is_suspect(self) -> bool:
        """The frequencies count misspellings too, and a word such as `dont` is mostly one."""
        return self.as_it_is < self.listed


class Readings:
    def __init__(self, language: str) -> None:
        self._language, self._frequencies = language, frequencies(language)
        self._common = CommonWords(self._frequencies, _LEAST_OF_A_CORRECTION)
        self._habits = Habits(language, self._common)
        self.of = lru_cache(100_000)(self._read)

    def _read(self, key: str) -> Reading:
        own, is_known = frequency(key, self._frequencies), is_in_dictionary(key, self._language)
        listed = max(own, _LEAST_IN_THE_DICTIONARY * is_known) or self._as_a_new_word(key)
        slipped = list(
            self._slipped(key, 1, listed / (_RARER_IN_CONTEXT if has_context(self._language) else 1))
        )
        if len(key) == 1:
            return Reading(_LONE_LETTER, listed, False, [each._replace(by_hand=0.0) for each in slipped])
        habitual = [
            Meaning(self._spelt(habit.meant, key), share * habit.chance, habit.needs)
            for habit in self._habits.of(key)
            if habit.meant != key and (share := self._share(habit.meant))
        ]
        head, apostrophe, tail = key.rpartition("'")
        if apostrophe and not (own or habitual):
            rarer_part = min(frequency(part, self._frequencies) for part in (head, tail))
            if rarer_part >= _A_WORD_OF_ITS_OWN or not slipped:
                return self._in_two_parts(head, tail)
        share = _true_share(own, is_known, habitual, slipped)
        if not (own or is_known or apostrophe) and len(key) >= _SHORTEST_WITH_TWO_SLIPS:
            nearer = {each.words for each in (*habitual, *slipped)}
            slipped += [each for each in self._slipped(key, 2, 0.0) if each.words not in nearer]
        # Nothing is gained by turning a word into other chat, such as `ahh` into `ah` or `dnt` into `dont`.
        meanings = [
            each for each in (*habitual, *slipped) if each.words not in chat_list(self._language).signs
        ]
        return Reading(listed * share, listed, is_known, meanings)

    def _in_two_parts(self, head: str, tail: str) -> Reading:
        """The lists have the two words of `l'homme` apart."""
        is_elided = len(head) <= len(tail)
        reading, before, after = (
            (self.of(tail), f"{head}'", "") if is_elided else (self.of(head), "", f"'{tail}")
        )
        if (
            min(len(head), len(tail)) > _LONGEST_CLITIC and not head.endswith("qu") and "'" not in head
        ):  # a foreign name
            return reading._replace(meanings=())
        fits = _AFTER_AN_ELISION.fullmatch if is_elided and self._language == "fr" else str.isalpha
        single = (each for each in reading.meanings if fits(each.words))
        return reading._replace(
            meanings=[each._replace(words=before + each.words + after) for each in single]
        )

    def _slipped(self, key: str, slips: int, least: float) -> Iterator[Meaning]:
        into_a_word = _INTO_ANOTHER_WORD if is_in_dictionary(key, self._language) else 1.0
        for word in self._common.near(key.casefold(), slips, least):
            slip = (one_slip if slips == 1 else two_slips)(word, key.casefold())
            share, word = self._common.shares[word], self._spelt(word, key)
            is_plain = "'" in word or is_in_dictionary(word, self._language)
            by_hand = share * slip.by_hand * into_a_word * (1 if is_plain else _NOT_IN_THE_DICTIONARY)
            yield Meaning(word, by_hand=by_hand, at_random=share * slip.at_random, slips=slips)

    def _share(self, words: str) -> float:
        if share := self._common.shares.get(words.casefold()):
            return share
        parts = words.casefold().replace("'", " ").split()
        by_chance = math.prod(self._common.shares.get(part, 0.0) for part in parts)
        if has_context(self._language):
            return by_chance * math.exp(fit(model_words(words), self._language))
        return by_chance * _SIDE_BY_SIDE

    def _spelt(self, word: str, typed: str) -> str:
        """The lists write the German `ß` as `ss`."""
        if self._language != "de" or "ss" not in word:
            return word
        sharp = "ß".join(word.rsplit("ss", 1))
        is_likely = "ß" in typed or _LONG_VOWEL_AND_SS.search(word) or not is_in_dictionary(word, "de")
        return sharp if is_likely and is_in_dictionary(sharp, "de") else word

    def _as_a_new_word(self, key: str) -> float:
        """Gives a frequency for an unlisted word by its letters: `lessor` is likelier than `lsesor`."""
        padded, chance, counts = " " * (_LETTERS_IN_A_ROW - 1) + key + " ", 1.0, self._letter_counts
        for end in range(_LETTERS_IN_A_ROW, len(padded) + 1):
            of_the_letter = 1 / _ALPHABET
            for letters in (padded[end - length : end] for length in range(2, _LETTERS_IN_A_ROW + 1)):
                seen = counts[letters] + _SMOOTHING * of_the_letter
                of_the_letter = seen / (counts[letters[:-1]] + _SMOOTHING)
            chance *= of_the_letter
        return _ALL_UNLISTED_WORDS * math.pow(chance, _TRUST_IN_LETTERS)

    @cached_property
    def _letter_counts(self) -> Counter[str]:
        gap = " " * (_LETTERS_IN_A_ROW - 1)
        text = gap + gap.join(islice(self._common.shares, _WORDS_TO_LEARN_FROM)) + gap
        longest = Counter(map("".join, zip(*(text[n:] for n in range(_LETTERS_IN_A_ROW)), strict=False)))
        counts = Counter[str]()
        for letters, count in longest.items():
            for length in range(1, _LETTERS_IN_A_ROW + 1):
                counts[letters[:length]] += count
        return counts


def _true_share(own: float, is_known: bool, habitual: list[Meaning], slipped: list[Meaning]) -> float:
    """Gives how much of a word's listed frequency is its own, and not that of words that were mistyped."""
    mistyped = sum(each.by_habit for each in habitual if each.needs is not Needs.FIRST_PERSON)
    if is_known:
        return _TRUE_SHARE_IN_THE_DICTIONARY if mistyped > _SUSPECT_IN_THE_DICTIONARY_FROM * own > 0 else 1.0
    mistyped += _SLIPS_IN_THE_LISTS * sum(each.by_hand for each in slipped)
    return _TRUE_SHARE if mistyped > _SUSPECT_FROM * own > 0 else 1.0
