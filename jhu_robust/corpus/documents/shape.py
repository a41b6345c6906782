"""A document as its lines of text and all that stands between them: line breaks, block tags, JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from jhu_robust.corpus.documents.blocks import markdown_blocks
from jhu_robust.corpus.documents.line import Line
from jhu_robust.corpus.documents.signs import Sign, entities, html_signs, without_overlaps
from jhu_robust.corpus.documents.tags import is_html
from jhu_robust.errors import InputError

_FENCE = "```json"
# A string that never ends is matched too, or else each of its escaped quotes would start another search.
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.?)*+(?:"|\Z)(?P<is_key>(?=\s*:))?')
_HALF_OF_A_PAIR = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile(r"[\r\n]+")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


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
    lines = _LINE.findall(document)
    code = markdown_blocks(lines).code
    for is_code, numbers in groupby(range(len(lines)), key=code.__contains__):
        text = "".join(lines[number] for number in numbers)
        yield from [text] if is_code else _tagged_parts(text, is_escaped=False)


def _tagged_parts(text: str, is_escaped: bool) -> Iterator["str | Line"]:
    """Any other markup stays in the lines, where a system's stage `markup` finds it."""
    breaks = (Sign(*each.span(), "boundary") for each in _LINE_BREAK.finditer(text))
    signs = [*html_signs(text), *breaks, *(entities(text) if is_escaped else ())]
    return lines_and_rest(text, without_overlaps(signs), is_escaped)


def lines_and_rest(text: str, signs: Iterable[Sign], is_escaped: bool) -> Iterator["str | Line"]:
    """Cuts a text at its boundaries. What has no words, such as indentation, is given as a string."""
    start, inline = 0, list[Sign]()
    for sign in [*signs, Sign(len(text), len(text), "boundary")]:
        if sign.role != "boundary":
            inline.append(sign)
            continue
        piece = text[start : sign.start]
        first, last = sign.start - len(piece.lstrip()), start + len(piece.rstrip())
        line = Line.of(text[first:last], [each.within(first, last) for each in inline], is_escaped)
        parts = (
            (text[start:first], line, text[last : sign.end]) if line.has_words else (text[start : sign.end],)
        )
        yield from filter(None, parts)
        start, inline = sign.end, []
