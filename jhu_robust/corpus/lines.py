"""From the bytes of a file or a pipe to lines of text.

Only LF ends a line: CR, U+0085, U+2028 and their like are part of the sentence.
"""

import codecs
import json
import re
import reprlib
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from jhu_robust.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000

_Item = TypeVar("_Item")
_BLOCK_BYTES = 1 << 16
# Converters leave a declaration such as UTF-16 as it is, so only other encodings count.
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["'](?!(?i:utf))([\w.-]+)["']""")
_ZIP_PARQUET_OR_TAR = re.compile(rb"PK\x03\x04|PAR1\x15|.{257}ustar(?:\x00|  \x00)", re.DOTALL)


def read_lines(path: Path | str) -> Iterator[str]:
    """The lines of a plain or compressed text file, without their line ends."""
    return split_lines(read_chunks(Path(path)), str(path))


def decode_lines(stream: BufferedReader, name: str) -> Iterator[str]:
    """Does for an open stream what `read_lines` does for a file. Errors call the stream `name`."""
    return split_lines(_decoded(stream, name), name)


def in_chunks(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    """Does what `itertools.batched` does from Python 3.12 on, but gives lists."""
    left = iter(items)
    while chunk := list(islice(left, size)):
        yield chunk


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


def open_bytes(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def read_chunks(path: Path) -> Iterator[str]:
    # Given a stream that has a name, xopen would trust its suffix and not its content.
    with open_bytes(path) as file, open(file.fileno(), "rb", closefd=False) as nameless:
        yield from _decoded(nameless, str(path))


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


def decompressed(stream: BufferedReader) -> Iterator[bytes]:
    """Gives the bytes of a plain or compressed stream, without seeking. Raises OSError if it is damaged."""
    from xopen import xopen

    try:
        # A terminal reports its end only once, and xopen would use that up.
        if not stream.peek(1):
            return
        plain: Any = xopen(stream, "rb", threads=0)
        # read1 does not wait for a full block, so a line that is typed into a pipe is passed on at once.
        yield from iter(lambda: plain.read1(_BLOCK_BYTES), b"")
    except Exception as error:  # each decompressor has an error class of its own
        raise OSError(str(error)) from error


def _decoded(stream: BufferedReader, name: str) -> Iterator[str]:
    line, blocks = 1, decompressed(stream)
    try:
        start = next(blocks, b"")
        encoding = _stated_encoding(start, name)
        for text in codecs.iterdecode(chain([start], blocks), encoding):
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise InputError(
            f"{name}, line {line}: byte 0x{error.object[error.start]:02X} is not valid "
            f"{encoding.upper().removesuffix('-SIG')}. "
            "Save the file as UTF-8, or convert it: iconv -f ITS-ENCODING -t UTF-8."
        ) from error
    except OSError as error:
        raise InputError(
            f"{name}, line {line}: the file is cut short or damaged ({error}). Copy or download it again."
        ) from error


def _stated_encoding(start: bytes, name: str) -> str:
    """Names the encoding that a byte order mark or XML states, or UTF-8. What is not text is refused."""
    if _ZIP_PARQUET_OR_TAR.match(start):
        raise InputError(
            f"{name} is not text. If it is a zip or tar archive, unpack it. "
            "If it is a Parquet file or an Excel workbook, give it a name that ends in .parquet or .xlsx."
        )
    declared = _XML_ENCODING.match(start)
    # This knows the marks of UTF-8, UTF-16 and UTF-32. The decoder of webencodings lacks the last.
    encoding = declared[1].decode() if declared else json.detect_encoding(start)
    # Much UTF-16 is also valid UTF-8. Crawled corpora hold stray zero bytes, but not at most line ends.
    has_zeros = 2 * max(start.count(b"\n\x00"), start.count(b"\x00\n")) > start.count(b"\n")
    if encoding.endswith(("-le", "-be")) or (encoding == "utf-8" and has_zeros):
        raise InputError(
            f"{name}, line 1: zero bytes suggest UTF-16 without a byte order mark, or a file that is not "
            "text. Save it as UTF-8, or convert it: iconv -f UTF-16LE -t UTF-8."
        )
    with suppress(LookupError, UnicodeError):
        if not declared or "<?xml".encode(encoding) == b"<?xml":
            return encoding
    raise InputError(f"{name}, line 1: the encoding '{encoding}' cannot be read. Save the file as UTF-8.")
