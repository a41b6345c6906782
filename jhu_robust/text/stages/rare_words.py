"""Copies the source words that training hardly showed. A small model makes up a translation for them."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import regex

from jhu_robust.files import write_lines
from jhu_robust.languages import Pair
from jhu_robust.text.evidence.words import without_accents
from jhu_robust.text.spans import LETTER, WORD, Found
from jhu_robust.text.stages.spans import hidden
from jhu_robust.text.stages.stage import Change, Piece, Stage, TrainingPair
from jhu_robust.text.terms.inline import INLINE_TERM

_COGNATE_LETTERS = 4
_CACHED_WORDS = 100_000
_DIGIT = regex.compile(r"\d")
_NUMBER = regex.compile(
    rf"{LETTER}++(?:(?<=\d)(?:[.,:/'’-](?=\d)|[ \xa0\u202f](?=\d{{3}}(?!\d))){LETTER}++)++"
)
_NUMBER_OR_WORD = regex.compile(
    rf"(?:(?<![\w.)])[-+−±]?\p{{Sc}}?\.?(?=\d))?(?:{_NUMBER.pattern}|{WORD.pattern})(?:(?<=\d)[%‰\p{{Sc}}])?"
)


class Lexicon:
    """The source words that training showed, with their counts."""

    def __init__(self, counts: Mapping[str, int], rare_below: int, copy_numbers: bool = False) -> None:
        self.counts, self.rare_below, self._copy_numbers = counts, rare_below, copy_numbers

    def is_rare(self, word: str) -> bool:
        return (self._copy_numbers and word.isdecimal()) or self.counts.get(_key(word), 0) < self.rare_below

    def with_sharp_s(self, text: str) -> str:
        """Upper case writes ß as SS. This gives each word of a lower-cased line its commonest spelling."""
        return WORD.sub(lambda match: self._sharp_s.get(match[0], match[0]), text)

    @cached_property
    def _sharp_s(self) -> dict[str, str]:
        plain = {word.replace("ß", "ss"): word for word in self.counts if "ß" in word}
        return {key: word for key, word in plain.items() if self.counts[word] > self.counts.get(key, 0)}


class RareWords(Stage):
    name = "rare words"

    def __init__(self, pair: Pair, lexicon: Lexicon) -> None:
        super().__init__(pair)
        self._is_rare = lru_cache(_CACHED_WORDS)(lexicon.is_rare)

    def change(self, piece: Piece) -> Change | None:
        return _copying(piece, self._is_rare)

    def training_pairs(self, pairs: Sequence[TrainingPair]) -> Sequence[TrainingPair]:
        return [self._with_shared_words_hidden(*pair) for pair in pairs]

    def _with_shared_words_hidden(self, source: Piece, target: Piece) -> TrainingPair:
        """The model learns to copy a rare word only where the target has one like it."""
        if not (rare := [word for word in WORD.findall(source.text) if self._is_rare(word)]):
            return source, target
        in_source, in_target = (Counter(map(_stem, WORD.findall(side.text))) for side in (source, target))
        shared = {stem for stem in map(_stem, rare) if in_source[stem] == in_target.get(stem)}

        def copying(side: Piece) -> Piece:
            change = _copying(side, lambda word: _stem(word) in shared) if shared else None
            return change.pieces[0] if change else side

        return copying(source), copying(target)


def write_lexicon(path: Path, lines: Iterable[str], earlier: Path | None = None) -> None:
    """A word of the `earlier` lexicon keeps the higher of its counts, so no text is counted twice."""
    counts = Counter(_read_counts(earlier) if earlier else {})
    counts |= Counter(_key(word) for line in lines for word in WORD.findall(line))
    write_lines(path, (f"{word}\t{count}" for word, count in counts.most_common()))


def read_lexicon(path: Path, rare_below: int, copy_numbers: bool = False) -> Lexicon:
    return Lexicon(_read_counts(path), rare_below, copy_numbers)


def _read_counts(path: Path) -> dict[str, int]:
    """A word has no white space in it."""
    cells = path.read_text(encoding="utf-8").split()
    return dict(zip(cells[::2], map(int, cells[1::2]), strict=True))


def _copying(piece: Piece, is_copied: Callable[[str], bool]) -> Change | None:
    """A number such as `283,82` or `-5%` is copied whole or not at all."""
    if not (copied := set(filter(is_copied, WORD.findall(piece.text)))):
        return None
    if _DIGIT.search(piece.text):
        units = [u for u in _NUMBER_OR_WORD.finditer(piece.text) if copied.intersection(WORD.findall(u[0]))]
    else:
        units = [word for word in WORD.finditer(piece.text) if word[0] in copied]
    for term in INLINE_TERM.finditer(piece.text):
        units = [unit for unit in units if not term.start() < unit.start() < term.end()]
    return hidden(piece, [Found(*unit.span(), True) for unit in units])


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower())


def _stem(word: str) -> str:
    key = word.lower() if word.isascii() else without_accents(_key(word))
    return key[:_COGNATE_LETTERS] if key.isalpha() else key
