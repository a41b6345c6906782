"""Standard input and output as parts of a pipeline."""

import os
import sys
from collections.abc import Iterable, Iterator

from jhu_robust.errors import InputError


def require_standard_input() -> None:
    if sys.stdin is None:
        raise InputError("Standard input is closed, so there is nothing to read.")


def standard_input() -> Iterator[str]:
    from jhu_robust.corpus import decode_lines

    require_standard_input()
    # Python aborts at its exit if another thread is still waiting inside `sys.stdin`.
    return decode_lines(os.fdopen(0, "rb", closefd=False), "standard input")


def print_lines(lines: Iterable[str]) -> None:
    print_batches([lines])


def print_batches(batches: Iterable[Iterable[str]]) -> None:
    """Flushes after each batch. It writes UTF-8 whatever the locale, and stops if the reader has left."""
    if sys.stdout is None:
        raise InputError("Standard output is closed, so the result would be lost.")
    try:
        for lines in batches:
            sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        # Without this, Python's own last flush would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
