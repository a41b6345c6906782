"""The source words that training showed. A small model makes up a translation for any other."""

import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

import regex

from jhu_robust.files import stored_lines, write_lines
from jhu_robust.text.noise.realistic import without_accents
from jhu_robust.text.placeholders import hide
from jhu_robust.text.spans import LETTER, WORD

_COGNATE_LETTERS = 4
_LETTERS_TRIED = 60
_LONGEST_MENDED = 30
_CACHED_WORDS = 50_000
# A capital more often marks a name than a slip, so the word that it may stand for must be far commoner.
_NAME_FACTOR = 20
_STRETCHED = regex.compile(r"(\p{L})\1{2,}")
# Not a part of `user_name`, `$total` or `main.c`.
_WORD_OF_PROSE = regex.compile(rf"(?<![_$\\]|\w\.|{LETTER})(?>{WORD.pattern})(?!_|\.\w)")


def write_lexicon(path: Path, lines: Iterable[str], earlier: Path | None = None) -> None:
    """A word of the `earlier` lexicon keeps the higher of its counts, so no text is counted twice."""
    counts = Counter(_read_counts(earlier) if earlier else {})
    counts |= Counter(_key(word) for line in lines for word in WORD.findall(line))
    write_lines(path, (f"{word}\t{count}" for word, count in counts.most_common()))


def read_lexicon(path: Path, rare_below: int, copy_numbers: bool = False) -> "Lexicon":
    return Lexicon(_read_counts(path), rare_below, copy_numbers)


def _read_counts(path: Path) -> dict[str, int]:
    return {word: int(count) for word, count in (line.split("\t") for line in stored_lines(path))}


class Lexicon:
    def __init__(self, counts: Mapping[str, int], rare_below: int, copy_numbers: bool = False) -> None:
        self._counts, self._rare_below, self._copy_numbers = counts, rare_below, copy_numbers
        self._mended_word = lru_cache(_CACHED_WORDS)(self._mend_word)

    def is_rare(self, word: str) -> bool:
        return (self._copy_numbers and word.isdecimal()) or self._counts.get(_key(word), 0) < self._rare_below

    def mended(self, text: str) -> str:
        """A word that training never showed becomes the commonest one that is a single slip away."""
        return _WORD_OF_PROSE.sub(lambda match: self._mended_word(match[0]), text)

    def with_sharp_s(self, text: str) -> str:
        """Upper case writes ß as SS. This gives each word of a lower-cased line its commonest spelling."""
        return WORD.sub(lambda match: self._sharp_s.get(match[0], match[0]), text)

    def hidden_pair(self, source: str, target: str, extended: bool = False) -> tuple[str, str]:
        """For training: placeholders for the spans, and for each rare word whose like is in the target."""
        rare = [word for word in WORD.findall(source) if self.is_rare(word)]
        in_source, in_target = (
            Counter(map(_stem, WORD.findall(side))) if rare else {} for side in (source, target)
        )
        shared = {stem for stem in map(_stem, rare) if in_source[stem] == in_target.get(stem)}

        def is_shared(word: str) -> bool:
            return _stem(word) in shared

        is_copied = is_shared if shared else None
        return hide(source, is_copied, extended).text, hide(target, is_copied, extended).text

    @cached_property
    def _common(self) -> dict[str, int]:
        return {word: n for word, n in self._counts.items() if n >= self._rare_below and word.isalpha()}

    @cached_property
    def _sharp_s(self) -> dict[str, str]:
        plain = {word.replace("ß", "ss"): word for word in self._counts if "ß" in word}
        return {key: word for key, word in plain.items() if self._counts[word] > self._counts.get(key, 0)}

    @cached_property
    def _accented(self) -> dict[str, str]:
        return {without_accents(word): word for word in sorted(self._common, key=self._common.__getitem__)}

    @cached_property
    def _in_order(self) -> tuple[list[str], list[str]]:
        return sorted(self._common), sorted(word[::-1] for word in self._common)

    @cached_property
    def _letters(self) -> list[str]:
        return [letter for letter, _ in Counter("".join(self._common)).most_common(_LETTERS_TRIED)]

    def _mend_word(self, word: str) -> str:
        key = _key(word)
        if key in self._counts or not key.isalpha() or not word[1:].islower() or len(key) > _LONGEST_MENDED:
            return word
        plain = (without_accents(_STRETCHED.sub(kept, key)) for kept in (r"\1", r"\1\1"))
        found = [self._accented[each] for each in plain if each in self._accented]
        if not found:
            least = self._rare_below * (1 if word.islower() else _NAME_FACTOR)
            found = [each for each in self._one_slip_from(key) if self._common.get(each, 0) >= least]
        if not found:
            return word
        best = max(found, key=self._common.__getitem__)
        return best if word.islower() else best.capitalize()

    def _one_slip_from(self, word: str) -> Iterator[str]:
        """A slip can only lie where a common word has the same start, and another the same end."""
        forwards, backwards = self._in_order
        earliest = len(word) - _shared_start(word[::-1], backwards) - 2
        for at in range(max(earliest, 0), _shared_start(word, forwards) + 1):
            start, rest = word[:at], word[at:]
            yield from (start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:])
            for letter in self._letters:
                yield from (start + letter + rest, start + letter + rest[1:])


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower())


def _shared_start(word: str, in_order: list[str]) -> int:
    """The most letters that one of the sorted words shares with the start of `word`."""
    at = bisect(in_order, word)
    neighbours = in_order[max(at - 1, 0) : at + 1]
    starts = (word[:length] for length in range(len(word), 0, -1))
    return next((len(start) for start in starts if any(each.startswith(start) for each in neighbours)), 0)


def _stem(word: str) -> str:
    key = word.lower() if word.isascii() else without_accents(_key(word))
    return key[:_COGNATE_LETTERS] if key.isalpha() else key
