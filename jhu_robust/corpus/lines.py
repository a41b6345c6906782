"""Lines of text. Only LF ends one: CR, U+0085, U+2028 and their like are part of the sentence."""

import reprlib
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from jhu_robust.corpus.decoding import decode_chunks
from jhu_robust.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000


def read_lines(path: Path | str) -> Iterator[str]:
    """The lines of a plain or compressed text file, without their line ends."""
    return split_lines(read_chunks(Path(path)), str(path))


def decode_lines(stream: BinaryIO, name: str) -> Iterator[str]:
    """Gives the lines of an open binary stream, as `read_lines` does for a file. Errors call the stream
    `name`.
    """
    return split_lines(decode_chunks(stream, name), name)


def text_lines(lines: Iterable[str], name: str, may_have_gaps: bool = False) -> Iterator[str]:
    """Passes on the lines that a program has given, and raises InputError at one that is not a string.

    With `may_have_gaps`, a line may be None.
    """
    if isinstance(lines, str | bytes):
        raise InputError(f"Give {name} as a list of lines, not one string.")
    for number, line in enumerate(lines, 1):
        if not (isinstance(line, str) or (may_have_gaps and line is None)):
            raise InputError(
                f"Line {number} of {name} is not a string: it is {reprlib.repr(line)}, of type "
                f'{type(line).__name__}. For an empty cell of a table, give "".'
            )
        yield line


def require_text(lines: Iterable[Any], name: str, may_have_gaps: bool = False) -> None:
    """Does the check of `text_lines` at once."""
    deque(text_lines(lines, name, may_have_gaps), maxlen=0)


def text_pairs(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Does for (source, target) pairs what `text_lines` does for lines."""
    for number, pair in enumerate(pairs, 1):
        has_two = isinstance(pair, Collection) and not isinstance(pair, str) and len(pair) == 2
        if not (has_two and all(isinstance(side, str) for side in pair)):
            raise InputError(f"Pair {number} is not two strings: it is {reprlib.repr(pair)}.")
        yield pair


def open_bytes(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def read_chunks(path: Path) -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from decode_chunks(stream, str(path))


def split_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    count, unfinished = 0, ""
    for chunk in chunks:
        if "\n" in chunk:
            *lines, unfinished = (unfinished + chunk).replace("\r\n", "\n").split("\n")
            # Only the first of them can be longer than a chunk.
            _refuse_if_too_long(lines[0], count, name)
            count += len(lines)
            yield from lines
        else:
            unfinished += chunk
        _refuse_if_too_long(unfinished, count, name, spare=unfinished.endswith("\r"))
    if unfinished:
        _refuse_carriage_returns(unfinished, count, name)
        yield unfinished.removesuffix("\r")


def _refuse_if_too_long(line: str, lines_before: int, name: str, spare: int = 0) -> None:
    if len(line) > MAX_LINE_CHARACTERS + spare:
        _refuse_carriage_returns(line, lines_before, name)
        raise InputError(
            f"{name}, line {lines_before + 1} is longer than {MAX_LINE_CHARACTERS:,} characters. "
            "Put one segment on each line."
        )


def _refuse_carriage_returns(text: str, lines_before: int, name: str) -> None:
    if lines_before == 0 and "\r" in text.removesuffix("\r"):
        raise InputError(
            f"{name}, line 1: lines end in CR alone, as on old Macs. "
            "Save the file with LF or CRLF line ends, or convert it: tr '\\r' '\\n'."
        )
