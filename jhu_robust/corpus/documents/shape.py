"""A document as its lines of text and all that stands between them: line breaks, block tags, JSON."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from jhu_robust.corpus.documents.line import Line
from jhu_robust.corpus.documents.tags import BLOCKS, INLINE, Tag, find_tags, is_html, partners

_FENCE = "```json"
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"(?P<is_key>(?=\s*:))?')
_LINE_BREAK = re.compile(r"(\s*[\r\n]\s*)")
_FENCED_CODE = re.compile(r"(^[ \t]*```[^`\n]*\n.*?^[ \t]*```[ \t]*(?=\r?$))", re.M | re.S)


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


def _json_parts(document: str) -> Iterator["str | Shape"]:
    done = 0
    for string in JSON_STRING.finditer(document):
        try:
            value = Shape(tuple(_text_parts(json.loads(string[0], strict=False))))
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
    for number, piece in enumerate(_FENCED_CODE.split(document)):
        yield from [piece] if number % 2 else _tagged_parts(piece, is_escaped=False)


def _tagged_parts(document: str, is_escaped: bool) -> Iterator["str | Line"]:
    tags = list(find_tags(document))
    closing, done = partners(tags), 0
    closers = set(closing.values())
    for place, tag in enumerate(tags):
        last = tags[closing.get(place, place)]
        if tag.start >= done and _ends_a_line(
            tags[place : closing.get(place, place) + 1], place in closers, document
        ):
            end = last.end if tag.holds_code else tag.end
            yield from _lines(document[done : tag.start], is_escaped)
            yield document[tag.start : end]
            done = end
    yield from _lines(document[done:], is_escaped)


def _ends_a_line(element: list[Tag], closes_one: bool, document: str) -> bool:
    """Whether the first of an element's tags cannot be part of one line."""
    tag, last = element[0], element[-1]
    if tag.name in BLOCKS:
        return True
    spans_lines = bool(re.search(r"[\r\n]", document[tag.start : last.end]))
    if tag.name in INLINE or tag.is_whole or closes_one:
        return spans_lines and (tag.holds_code or last is tag)
    # A line without its closing tag would take a tag that HTML does not have for text.
    return spans_lines or last is tag or any(each.name in BLOCKS for each in element)


def _lines(text: str, is_escaped: bool) -> Iterator["str | Line"]:
    for piece in filter(None, _LINE_BREAK.split(text)):
        line = Line.of(piece.strip(), is_escaped)
        if not line.text.strip():
            yield piece
            continue
        start = len(piece) - len(piece.lstrip())
        yield from filter(None, (piece[:start], line, piece[start + len(line.source) :]))
