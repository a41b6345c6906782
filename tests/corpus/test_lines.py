import bz2
import gzip
import io
import lzma
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from jhu_robust.corpus import decode_lines, lines, read_lines
from jhu_robust.errors import InputError


def zstandard(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", threads=0, format="zst") as stream:
        stream.write(data)
    return packed.getvalue()


COMPRESSORS = [bytes, gzip.compress, bz2.compress, lambda data: lzma.compress(data, preset=0), zstandard]
LINE = st.text(st.characters(codec="utf-8", exclude_characters="\n\r\0\ufeff"))


class Trickle(io.BytesIO):
    """A pipe that delivers a signature or a byte order mark whole, and then a few bytes at a time."""

    def readinto(self, buffer):
        return super().readinto(memoryview(buffer)[: 3 if self.tell() else 7])


def decode(data, stream=io.BytesIO):
    return list(decode_lines(io.BufferedReader(stream(data)), "corpus.fr"))


@given(
    st.lists(LINE),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(COMPRESSORS),
    st.sampled_from([io.BytesIO, Trickle]),
)
def test_lines_survive_any_way_of_saving(texts, encoding, line_end, compress, stream):
    data = "".join(text + line_end for text in texts).encode(encoding)
    assert decode(compress(data), stream) == texts


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", []),
        (b"a\nb", ["a", "b"]),
        (b"\n\na\n\n", ["", "", "a", ""]),
        (b"a\rb\nc\n", ["a\rb", "c"]),
        ("a\u2028b\x85c\fd\ve\x1cf\n".encode(), ["a\u2028b\x85c\fd\ve\x1cf"]),
        ("\ufeff上\nb".encode("utf-16-be"), ["上", "b"]),
        (b'<?xml version="1.0" encoding="UTF-16"?>\xc3\xa9', ['<?xml version="1.0" encoding="UTF-16"?>é']),
        (b"a stray \0 byte\nmore\n", ["a stray \0 byte", "more"]),
        (gzip.compress(b"a\n") + gzip.compress(b"b\n"), ["a", "b"]),
    ],
)
def test_only_a_line_feed_ends_a_line(data, expected):
    assert decode(data) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a\nb\ncaf\xe9\n", "line 3: byte 0xE9"),
        (b"word\n" * 30_000 + b"\xff", "line 30001"),
        (b"a\n\xe3\x81", "line 2"),
        ("a\nb\n".encode("utf-16") + b"\x00\xdca\x00", "line 3"),
        ("one\ntwo\n".encode("utf-16-le"), "UTF-16"),
        ("один\nдва\n".encode("utf-16-be"), "UTF-16"),
        ("one".encode("utf-16-le"), "UTF-16"),
        (b"one\rtwo\r", "CR alone"),
        (b"PK\x03\x04 and so on", "zip"),
        (b"a.txt".ljust(257, b"\0") + b"ustar\x0000", "tar"),
        (b"BZh9 is the signature of bzip2\n", "line 1: .* damaged"),
        (b'<?xml version="1.0" encoding="hex"?>', "line 1: the encoding 'hex'"),
    ],
    ids=range(12),
)
def test_unreadable_text_is_refused(data, message):
    with pytest.raises(InputError, match=f"corpus.fr.*{message}"):
        decode(data)


@pytest.mark.parametrize("compress", COMPRESSORS[1:])
def test_a_truncated_archive_is_refused(compress):
    data = compress("".join(f"line {n}\n" for n in range(5000)).encode())
    with pytest.raises(InputError, match=r"corpus.fr, line \d+: the file is cut short"):
        decode(data[: len(data) // 2])


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line 2 is longer"):
        decode(b"a\n" + b"b" * (lines.MAX_LINE_CHARACTERS + 1))


@pytest.mark.parametrize("name", ["corpus.fr", "corpus.gz", "corpus.xz"])
@pytest.mark.parametrize("compress", COMPRESSORS)
def test_the_content_outranks_the_suffix(tmp_path, name, compress):
    (tmp_path / name).write_bytes(compress("thé\n".encode()))
    assert list(read_lines(tmp_path / name)) == ["thé"]


@pytest.mark.parametrize("line", ["hi", ""])
def test_a_line_is_delivered_while_its_pipe_is_still_open(line):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as stream, os.fdopen(writing, "wb", buffering=0) as sink:
        sink.write(f"{line}\n".encode())
        assert next(decode_lines(stream, "standard input")) == line


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.fr cannot be read"):
        list(read_lines(tmp_path / "absent.fr"))
