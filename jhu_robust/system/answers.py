"""Holds a translator to its contract, so that a faulty one can never shift a line."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from jhu_robust.errors import EngineError
from jhu_robust.system.translator import Translation

_Answer = TypeVar("_Answer")


def counted(answers: Iterable[_Answer], expected: int, name: str) -> Iterator[_Answer]:
    """A surplus is found before the last answer is given, because a caller may ask for no more."""
    remaining, count = iter(answers), 0
    for count, answer in enumerate(islice(remaining, expected), 1):
        if count == expected and list(islice(remaining, 1)):
            raise EngineError(f"{name} gave more than {expected} answers for {expected} inputs.")
        yield answer
    if count < expected:
        raise EngineError(f"{name} gave only {count} answers for {expected} inputs.")


def usable(candidates: list[Translation], size: int, name: str) -> list[Translation]:
    if not (isinstance(candidates, list) and candidates and isinstance(candidates[0], Translation)):
        raise EngineError(
            f"{name} gave {candidates!r} where a list of one or more Translations was expected."
        )
    for text, _ in candidates:
        if "\n" in text:
            raise EngineError(f"{name} gave a translation with a line break: {text!r}")
    return candidates[:size]
