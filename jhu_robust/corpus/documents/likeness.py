"""How much a run of words in a translation looks like a phrase, whatever the order of its words."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

_LETTERS_IN_A_GRAM = 3
_CACHED_WORDS = 10_000


class Phrase:
    """The forms of one phrase, such as its source and its translation. Each form is a list of words."""

    def __init__(self, forms: Iterable[Sequence[str]]) -> None:
        self._bits: dict[str, int] = {}
        self._forms = []
        for words in forms:
            grams = {gram for word in words for gram in _grams(word)}
            self._forms += [sum(self._bits.setdefault(gram, 1 << len(self._bits)) for gram in grams)] * bool(
                grams
            )
        self._known: dict[str, tuple[int, int]] = {}

    def likenesses(self, words: Iterable[str]) -> Iterator[float]:
        """Gives the likeness of the first word, of the first two, and so on. It is an F-score of trigrams."""
        covered = shared = size = 0
        for word in words:
            if word not in self._known:
                self._known[word] = sum(self._bits.get(gram, 0) for gram in _grams(word)), len(_grams(word))
            bits, count = self._known[word]
            covered, shared, size = covered | bits, shared + bits.bit_count(), size + count
            if not covered:
                yield 0.0
                continue
            recall = max((covered & form).bit_count() / form.bit_count() for form in self._forms)
            precision = shared / size
            # As in chrF, recall counts more: the line may have another word for a part of the phrase.
            yield 5 * precision * recall / (4 * precision + recall)


@lru_cache(_CACHED_WORDS)
def _grams(word: str) -> frozenset[str]:
    padded = f" {word.casefold()} "
    return frozenset(
        padded[at : at + _LETTERS_IN_A_GRAM] for at in range(len(padded) - _LETTERS_IN_A_GRAM + 1)
    )
