"""Lines of text. Only LF ends one: CR, U+0085, U+2028 and their like are part of the sentence."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import reprlib
import zlib
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from jhu_robust.errors import InputError

MAX_LINE_CHARACTERS = 10_000_000

_CHUNK_BYTES = 1 << 16
_SIGNATURE_BYTES = 10
# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)["']""")
_CONTAINERS = {
    rb"PK\x03\x04": "a zip archive or a spreadsheet. Unpack it, or if it is an Excel workbook, name it .xlsx",
    rb"PAR1\x15": "a Parquet file. Give it a name that ends in .parquet",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it, or use gzip, bzip2 or xz",
    rb".{257}ustar(?:\x00|  \x00)": "a tar archive. Unpack it and name the files inside",
}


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


def decode_chunks(stream: BinaryIO, name: str) -> Iterator[str]:
    """The text of `stream`, without compression or byte order mark and otherwise unchanged."""
    line = 1
    try:
        stream = _decompressed(stream)
        encoding, data = _encoding(_read_signature(stream), name)
        decoder = codecs.getincrementaldecoder(encoding)()
        while data := data or _read_available(stream):
            text, data = decoder.decode(data), b""
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise InputError(
            f"{name}, line {line}: byte 0x{error.object[error.start]:02X} is not valid {encoding.upper()}. "
            "Save the file as UTF-8, or convert it: iconv -f ITS-ENCODING -t UTF-8."
        ) from error
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(
            f"{name}, line {line}: the file is cut short or damaged ({error}). Copy or download it again."
        ) from error


def _read_available(stream: BinaryIO) -> bytes:
    # read1 does not wait for a full chunk, so a line typed into a pipe is passed on at once.
    return bytes(getattr(stream, "read1", stream.read)(_CHUNK_BYTES))


def _read_signature(stream: BinaryIO) -> bytes:
    start = b""
    while len(start) < _SIGNATURE_BYTES and b"\n" not in start and (more := _read_available(stream)):
        start += more
    return start


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._pending, self._rest = start, rest
        self._ended = not start

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._pending and not self._ended:
            self._pending = _read_available(self._rest)
            self._ended = not self._pending
        data, self._pending = self._pending[: len(buffer)], self._pending[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _decompressed(stream: BinaryIO) -> Any:
    start = _read_signature(stream)
    whole = io.BufferedReader(_Rewound(start, stream))
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(whole)
    if start.startswith(b"\xfd7zXZ\x00"):
        return lzma.open(whole)
    # "BZh" alone could begin a sentence.
    if re.match(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", start):
        return bz2.open(whole)
    return whole


def _encoding(start: bytes, name: str) -> tuple[str, bytes]:
    """The encoding that the file declares, or else UTF-8, and `start` without its byte order mark."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding, start.removeprefix(mark)
    for signature, description in _CONTAINERS.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name} is {description}.")
    if _looks_like_utf16(start):
        raise InputError(
            f"{name}, line 1: zero bytes suggest UTF-16 without a byte order mark, or a file that is not "
            "text. Save it as UTF-8, or convert it: iconv -f UTF-16LE -t UTF-8."
        )
    declared = _XML_ENCODING.match(start)
    if declared is None or declared[1].lower().startswith(b"utf"):
        return "utf-8", start
    encoding = declared[1].decode()
    try:
        if "<?xml".encode(encoding) == b"<?xml":
            return encoding, start
    except (LookupError, UnicodeError):
        pass
    raise InputError(f"{name}, line 1: the encoding '{encoding}' cannot be read. Save the file as UTF-8.")


def _looks_like_utf16(start: bytes) -> bool:
    # Much UTF-16 is also valid UTF-8. Crawled corpora hold stray zero bytes, but not at most line ends.
    line_ends = max(start.count(b"\n\x00"), start.count(b"\x00\n"))
    return 2 * line_ends > start.count(b"\n") or 3 * start.count(0) > len(start)
