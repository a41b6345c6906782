"""Applies a user's own lists. They outrank the repairs that come with the package."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import regex

from jhu_robust.languages import Pair
from jhu_robust.text.evidence.context import UNKNOWN, Doubt, Option, fit, model_words, resolved
from jhu_robust.text.evidence.words import (
    EVERYDAY,
    PROSE_WORD,
    frequencies,
    frequency,
    is_in_dictionary,
    key_of,
    starts_a_sentence,
)
from jhu_robust.text.settings import HardenSettings
from jhu_robust.text.stages.register import Registers
from jhu_robust.text.stages.rewording import reworded
from jhu_robust.text.stages.stage import Change, Piece, Stage

_WORD_START = regex.compile(r"(?<![\w'’@#/.-])\S")
_WORD_GOES_ON = regex.compile(r"\w|['’/.-]\w")
_ANY_CHARACTER = regex.compile(r"\S")
_NAME = regex.compile(r" (\p{Lu}\p{Ll}+)")
_HEAD_START = 1.5
"""The logarithm of the odds for a replacement that the pairs make as often as they keep the word."""
_UNSEEN = 0.3
"""The count of what the pairs never do."""


def settled_words(settings: HardenSettings) -> frozenset[str]:
    """Gives the words that the lists keep or write, by their `key_of`. No other repair may change those."""
    written = [meaning for _, meaning in settings.abbreviations]
    written += [counts.most_common(1)[0][0] for counts in _counted(settings).values()]
    words = [word for text in (*settings.keep, *written) for word in PROSE_WORD.findall(text)]
    return frozenset(map(key_of, (*settings.keep, *written, *words)))


class Listed(Stage):
    """An abbreviation is always written out. A word of the pairs is replaced where its line speaks for it."""

    name = "lists"

    def __init__(self, pair: Pair, settings: HardenSettings) -> None:
        super().__init__(pair)
        self._registers, kept = Registers(self.language), set(map(key_of, settings.keep))
        self._abbreviations = {_plain(short): meaning for short, meaning in settings.abbreviations}
        self._pairs = {
            raw: counts
            for raw, counts in _counted(settings).items()
            if counts.most_common(1)[0][0] != raw and key_of(raw) not in kept
        }
        self._shouted = {short.lower(): short for short in self._abbreviations}
        self._lengths = sorted({*map(len, self._abbreviations), *map(len, self._pairs)}, reverse=True)

    def changes(self, pieces: Sequence[Piece]) -> Sequence[Change | None]:
        return reworded(
            pieces, lambda text, line: resolved(text, list(self._doubts(text, line)), self.language)
        )

    def _doubts(self, text: str, line: Sequence[Piece]) -> Iterator[Doubt]:
        done, is_shouted = 0, any(piece.case == "upper" for piece in line)
        for first in (_WORD_START if self.uses_spaces else _ANY_CHARACTER).finditer(text):
            if first.start() >= done and (found := self._longest_at(first, is_shouted)):
                typed, listed = found
                done = first.start() + len(typed)
                options = self._options(typed, listed, line)
                if typed[0] != listed[0] and typed[0].isupper():
                    options = [each._replace(text=each.text[0].upper() + each.text[1:]) for each in options]
                # The stop of `approx.` may end the sentence too.
                has_the_stop = typed.endswith(".") and self._ends_a_sentence(text, done)
                yield Doubt(
                    first.start(), done, [_with_stop(each) if has_the_stop else each for each in options]
                )

    def _longest_at(self, first: regex.Match[str], is_shouted: bool) -> tuple[str, str] | None:
        """Gives the text that starts there, and the form in which a list has it."""
        text, start = first.string, first.start()
        for end in (start + length for length in self._lengths if start + length <= len(text)):
            if self.uses_spaces and _WORD_GOES_ON.match(text, end):
                continue
            typed = _plain(text[start:end])
            forms = [typed]
            if is_shouted:  # the stage `case` has lowered it
                forms.append(self._shouted.get(typed.lower(), typed))
            elif starts_a_sentence(first) and not _NAME.match(text, end):
                forms.append(typed[0].lower() + typed[1:])
            for form in forms:
                if form in self._abbreviations or form in self._pairs:
                    return text[start:end], form
        return None

    def _ends_a_sentence(self, text: str, end: int) -> bool:
        following = _NAME.match(text, end)
        is_no_name = following and frequency(following[1], frequencies(self.language)) >= EVERYDAY
        return bool(is_no_name) or text[end : end + 1] in ("", "\n")

    def _options(self, typed: str, listed: str, line: Sequence[Piece]) -> list[Option]:
        if meaning := self._abbreviations.get(listed):
            return [Option(meaning, 0.0, model_words(meaning))]
        counts, is_a_word = self._pairs[listed], is_in_dictionary(key_of(listed), self.language)
        casual = math.log(self._registers.of(line[0].line).chance()) * (1.5 if is_a_word else 0.5)
        options = [Option(typed, math.log(counts[listed] or _UNSEEN), (UNKNOWN,))]
        for normal, count in counts.items():
            if normal == listed:
                continue
            words = model_words(normal)
            score = math.log(count) + _HEAD_START + casual - fit(words, self.language)
            options.append(Option(normal, score, words))
        return options


class Kept(Stage):
    """Gives a word to keep its case back, if it was typed as it is listed. So `npm` never becomes `Npm`."""

    name = "lists"

    def __init__(self, pair: Pair, words: Sequence[str]) -> None:
        super().__init__(pair)
        self._words = frozenset(words)

    def change(self, piece: Piece) -> Change | None:
        words = PROSE_WORD.findall(piece.typed or "")
        typed = {word.lower(): word for word in self._words.intersection(words)}
        others = set(words) - self._words
        text = PROSE_WORD.sub(
            lambda at: at[0] if at[0] in others else typed.get(at[0].lower(), at[0]), piece.text
        )
        return None if text == piece.text else Change([piece.with_text(text)])


def _counted(settings: HardenSettings) -> dict[str, Counter[str]]:
    """Gives how often each raw word has each normal form. The word itself comes first, and so wins a tie."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for raw, normal, count in settings.pairs:
        counts[_plain(raw)].update({_plain(raw): 0})
        counts[_plain(raw)][_plain(normal)] += count
    return counts


def _plain(text: str) -> str:
    return text.replace("’", "'")


def _with_stop(option: Option) -> Option:
    return option if option.text.endswith(".") else option._replace(text=f"{option.text}.")
