"""Gathers the lines of a pipe or a terminal into batches, without ever waiting for a batch to fill."""

import threading
from collections.abc import Iterable, Iterator

# A fast pipe fills a batch while the last one is translated. These limits bound the memory that it takes.
_MOST_LINES = 100_000
_MOST_CHARACTERS = 20_000_000


class Arrivals:
    """Reads `lines` in the background from the moment that it is made.

    Each batch holds what has arrived since the last one: a single line from a person who types, and many
    from a fast program. An error in reading is raised after the lines before it have been given.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._changed = threading.Condition()
        self._waiting: list[str] = []
        self._characters = 0
        self._has_ended = False
        self._error: Exception | None = None
        threading.Thread(target=self._read, args=(lines,), daemon=True).start()

    def __iter__(self) -> Iterator[list[str]]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._has_ended)
                batch, self._waiting, self._characters = self._waiting, [], 0
                self._changed.notify_all()
            if not batch:
                break
            yield batch
        if self._error:
            raise self._error

    def _read(self, lines: Iterable[str]) -> None:
        try:
            for line in lines:
                with self._changed:
                    self._changed.wait_for(self._has_room)
                    self._waiting.append(line)
                    self._characters += len(line)
                    self._changed.notify_all()
        except Exception as error:
            self._error = error
        with self._changed:
            self._has_ended = True
            self._changed.notify_all()

    def _has_room(self) -> bool:
        return len(self._waiting) < _MOST_LINES and self._characters < _MOST_CHARACTERS
