import bz2
import gzip
import io
import lzma
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jhu_robust.corpus import decode_lines, lines, read_lines
from jhu_robust.errors import InputError

COMPRESSORS = [bytes, gzip.compress, bz2.compress, lambda data: lzma.compress(data, preset=0)]
LINE = st.text(st.characters(codec="utf-8", exclude_characters="\n\r\0\ufeff"))


class Trickle(io.BytesIO):
    """A pipe that delivers a few bytes at a time."""

    def read1(self, size=-1):
        return super().read1(3)


def decode(data, stream=io.BytesIO):
    return list(decode_lines(stream(data), "corpus.fr"))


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
        (b"BZh9 is a word\n", ["BZh9 is a word"]),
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
    ],
    ids=range(9),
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


def test_a_line_is_delivered_while_its_pipe_is_still_open():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as stream, os.fdopen(writing, "wb", buffering=0) as sink:
        sink.write(b"hi\n")
        assert next(decode_lines(stream, "standard input")) == "hi"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.fr cannot be read"):
        list(read_lines(tmp_path / "absent.fr"))
