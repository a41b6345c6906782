"""Random choices that are the same on every version of Python."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Draws from `Random.random` alone, the only method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        self.roll = Random(seed).random

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.roll() * len(options))]


def zipf(ranked: Iterable[T]) -> tuple[T, ...]:
    """Repeat each item so that an even pick from the result falls off as 1 / (rank + 4)."""
    return tuple(item for rank, item in enumerate(ranked) for _ in range(max(1, 240 // (rank + 4))))
