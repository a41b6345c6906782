"""A document as its lines of text and all that stands between them: line breaks, block tags, JSON."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from jhu_robust.corpus.documents.line import Line
from jhu_robust.corpus.documents.tags import BLOCKS, INLINE, Tag, find_tags, is_html, partners
from jhu_robust.errors import InputError

_FENCE = "```json"
# A string that never ends is matched too, or else each of its escaped quotes would start another search.
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.?)*+(?:"|\Z)(?P<is_key>(?=\s*:))?')
_HALF_OF_A_PAIR = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile(r"((?<!\s)[^\S\r\n]*+[\r\n]\s*)")
_CLOSING_FENCE = re.compile(r"^[ \t]*+```[ \t]*+(?=\r?$)", re.M)
_FENCED_CODE = re.compile(rf"(^[ \t]*+```[^`\n]*\n.*?{_CLOSING_FENCE.pattern})", re.M | re.S)


class Shape(NamedTuple):
    parts: tuple["str | Line | Shape", ...]
    """A string stays as it is. An inner shape is the content of a JSON string."""

    @classmethod
    def of(cls, document: str) -> "Shape":
        return cls(tuple(_json_parts(document) if is_json(document) else _text_parts(document)))

    @property
    def lines(self) -> list[Line]:
        nested = (part.lines if isinstance(part, Shape) else [part] for part in self.parts)
        return [line for lines in nested for line in lines if isinstance(line, Line)]

    def translated(self, lines: Iterator[str], phrases: dict[str, str]) -> str:
        """Takes one translation from `lines` for each of its own."""

        def written(part: "str | Line | Shape") -> str:
            if isinstance(part, Shape):
                return json.dumps(part.translated(lines, phrases), ensure_ascii=False)
            return part.translated(next(lines), phrases) if isinstance(part, Line) else part

        return "".join(map(written, self.parts))


def is_json(document: str) -> bool:
    """WMT26's software documents are JSON in a Markdown fence."""
    return document.lstrip().startswith(_FENCE)


def text_of_json_string(string: str) -> str:
    """Raises ValueError if it is not JSON, and InputError if it is JSON, but no text."""
    text: str = json.loads(string, strict=False)
    if half := _HALF_OF_A_PAIR.search(text):
        raise InputError(
            f"The JSON string that starts with {string[:60]} holds \\u{ord(half[0]):04x}, which is half of a "
            "surrogate pair. Correct that escape."
        )
    return text


def _json_parts(document: str) -> Iterator["str | Shape"]:
    done = 0
    for string in JSON_STRING.finditer(document):
        try:
            value = Shape(tuple(_text_parts(text_of_json_string(string[0]))))
        except ValueError:
            continue
        if string["is_key"] is None and value.lines:
            yield from (document[done : string.start()], value)
            done = string.end()
    yield document[done:]


def _text_parts(document: str) -> Iterator["str | Line"]:
    if is_html(document):
        yield from _tagged_parts(document, is_escaped=True)
        return
    # After the last fence that could close code, each opening one would be followed to the end in vain.
    end = max((fence.end() for fence in _CLOSING_FENCE.finditer(document)), default=0)
    *pieces, last = _FENCED_CODE.split(document[:end])
    for number, piece in enumerate([*pieces, last + document[end:]]):
        yield from [piece] if number % 2 else _tagged_parts(piece, is_escaped=False)


def _tagged_parts(document: str, is_escaped: bool) -> Iterator["str | Line"]:
    tags = list(find_tags(document))
    closing, done = partners(tags), 0
    closers = set(closing.values())
    breaks = [match.start() for match in re.finditer(r"[\r\n]", document)]
    blocks = [tag.start for tag in tags if tag.name in BLOCKS]
    for place, tag in enumerate(tags):
        last = tags[closing.get(place, place)]
        spans_lines, holds_a_block = (
            bisect_left(places, tag.start) < bisect_left(places, last.end) for places in (breaks, blocks)
        )
        if tag.start >= done and _ends_a_line(tag, last, place in closers, spans_lines, holds_a_block):
            end = last.end if tag.holds_code else tag.end
            yield from _lines(document[done : tag.start], is_escaped)
            yield document[tag.start : end]
            done = end
    yield from _lines(document[done:], is_escaped)


def _ends_a_line(tag: Tag, last: Tag, closes_one: bool, spans_lines: bool, holds_a_block: bool) -> bool:
    """Whether a tag cannot be part of one line. `last` closes it, or is the tag itself."""
    if tag.name in BLOCKS:
        return True
    if tag.name in INLINE or tag.is_whole or closes_one:
        return spans_lines and (tag.holds_code or last is tag)
    # A line without its closing tag would take a tag that HTML does not have for text.
    return spans_lines or last is tag or holds_a_block


def _lines(text: str, is_escaped: bool) -> Iterator["str | Line"]:
    for piece in filter(None, _LINE_BREAK.split(text)):
        line = Line.of(piece.strip(), is_escaped)
        if not line.text.strip():
            yield piece
            continue
        start = len(piece) - len(piece.lstrip())
        yield from filter(None, (piece[:start], line, piece[start + len(line.source) :]))
