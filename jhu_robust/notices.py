"""Warnings and notes from code that has no listener, such as a reader. They travel through `logging`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOGGER = logging.getLogger("jhu_robust")


class _Forwarder(logging.Handler):
    def __init__(self, warn: Callable[[str], None] | None, note: Callable[[str], None] | None) -> None:
        super().__init__()
        self._warn, self._note = warn, note
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        say, message = self._warn if record.levelno >= logging.WARNING else self._note, record.getMessage()
        if say and message not in self._said:
            self._said.add(message)
            say(message)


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
