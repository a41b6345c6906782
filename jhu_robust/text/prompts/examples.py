"""Finds the pairs of a corpus whose sources are most like a text, to show them to a chat model."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, pairwise

from jhu_robust.text.prompts.messages import Pairs
from jhu_robust.text.prompts.settings import ExampleSettings
from jhu_robust.text.stages.retry import units_of

_LONGEST_EXAMPLE = 600
"""In characters of its source. A longer one would cost more than it teaches."""
_MOST_COMPARED = 1000


class Examples:
    """Two texts are alike if they share rare words and pairs of words: a cosine with idf weights."""

    def __init__(self, settings: ExampleSettings, corpus: Iterable[tuple[str, str]]) -> None:
        import numpy as np  # slow to import

        self._fixed, self._count = settings.pairs, settings.count
        usable = (pair for pair in corpus if all(map(str.strip, pair)) and len(pair[0]) <= _LONGEST_EXAMPLE)
        self._pairs = list(dict.fromkeys(usable))
        having: dict[str, list[int]] = defaultdict(list)
        for number, (source, _) in enumerate(self._pairs):
            for feature in _features(source):
                having[feature].append(number)
        self._having = {feature: np.array(numbers, np.int32) for feature, numbers in having.items()}
        squares = np.ones(len(self._pairs))
        for numbers in self._having.values():
            squares[numbers] += self._weight(len(numbers))
        self._norms = np.sqrt(squares)

    def for_text(self, text: str, translation: str = "") -> Pairs:
        """Gives the fixed examples, and then the nearest ones, with the very nearest last.

        No example has the text itself or, in training, its `translation`, since that would give the answer.
        """
        own = units_of(text), units_of(translation) or None

        def is_another(pair: tuple[str, str]) -> bool:
            return all(units_of(side) != units for side, units in zip(pair, own, strict=True))

        nearest = list(islice(filter(is_another, self._by_likeness(text)), self._count))
        return (*filter(is_another, self._fixed), *reversed(nearest))

    def _by_likeness(self, text: str) -> Iterable[tuple[str, str]]:
        import numpy as np

        shared = np.zeros(len(self._pairs))
        for feature in _features(text):
            if (numbers := self._having.get(feature)) is not None:
                shared[numbers] += self._weight(len(numbers))
        distances = -shared / self._norms
        most = min(len(distances), self._count + _MOST_COMPARED)
        near = np.sort(np.argpartition(distances, most - 1)[:most]) if most else np.zeros(0, int)
        return (self._pairs[number] for number in near[np.argsort(distances[near], kind="stable")])

    def _weight(self, frequency: int) -> float:
        return math.log(1 + len(self._pairs) / frequency) ** 2


def _features(text: str) -> dict[str, None]:
    units = units_of(text)
    return dict.fromkeys([*units, *map(" ".join, pairwise(units))])
