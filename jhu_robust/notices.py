"""Warnings and notes from code that has no listener, such as a reader. They travel through `logging`."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from jhu_robust.wording import count_of

LOGGER = logging.getLogger("jhu_robust")

ABOUT_THE_MACHINE = "On this machine, "
"""A run shows a warning that starts so only once, however many of its steps give it."""


class Counted(str):
    """A message that begins with a count, and may come for every batch. `Once` says only the total."""

    parts: tuple[int, str, str]

    def __new__(cls, count: int, noun: str, rest: str) -> Self:
        message = super().__new__(cls, f"{count_of(count, noun)} {rest}")
        message.parts = count, noun, rest
        return message


class Reported(str):
    """A note that every command prints. Other notes are shown only by a run."""


class Once:
    """Passes each message on only once. Those that are `Counted` are added up until `say_totals`."""

    def __init__(self, say: Callable[[str], None] | None) -> None:
        self._say = say
        self._said: set[str] = set()
        self._totals = Counter[tuple[str, str]]()

    def say(self, message: str) -> None:
        if isinstance(message, Counted):
            count, noun, rest = message.parts
            self._totals[noun, rest] += count
        elif self._say and message not in self._said:
            self._said.add(message)
            self._say(message)

    def say_totals(self) -> None:
        for (noun, rest), count in self._totals.items():
            self.say(str(Counted(count, noun, rest)))


class _Forwarder(logging.Handler):
    def __init__(self, warn: Callable[[str], None] | None, note: Callable[[str], None] | None) -> None:
        super().__init__()
        self.warnings, self.notes = Once(warn), Once(note)

    def emit(self, record: logging.LogRecord) -> None:
        messages = self.warnings if record.levelno >= logging.WARNING else self.notes
        messages.say(record.msg if isinstance(record.msg, Counted | Reported) else record.getMessage())


@contextmanager
def forwarded_notices(
    warn: Callable[[str], None] | None = None, note: Callable[[str], None] | None = None
) -> Iterator[None]:
    """Passes on each warning and each note once, however often a file is read."""
    forwarder, level = _Forwarder(warn, note), LOGGER.level
    LOGGER.addHandler(forwarder)
    LOGGER.setLevel(logging.INFO)
    try:
        yield
    finally:
        # A command always ends by raising SystemExit.
        forwarder.warnings.say_totals()
        LOGGER.removeHandler(forwarder)
        LOGGER.setLevel(level)


@contextmanager
def without_notes() -> Iterator[None]:
    """For reading back a file that we have just written."""
    level = LOGGER.level
    LOGGER.setLevel(max(level, logging.WARNING))
    try:
        yield
    finally:
        LOGGER.setLevel(level)
