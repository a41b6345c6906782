"""Standard output as part of a pipeline."""

import os
import sys
from collections.abc import Iterable


def print_lines(lines: Iterable[str]) -> None:
    print_batches([lines])


def print_batches(batches: Iterable[Iterable[str]]) -> None:
    """Flushes after each batch. It writes UTF-8 whatever the locale, and stops if the reader has left."""
    try:
        for lines in batches:
            sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        # Without this, Python's own last flush would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
