"""One line of a document, whose inline tags are taken out for translating and put back afterwards."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jhu_robust.corpus.documents.projection import Mark, with_marks
from jhu_robust.corpus.documents.tags import Tag, find_tags, partners, tag_counts, without_bare_brackets

# `html.unescape` alone would also rewrite the bare `&copy=1` of a link.
_ENTITY = re.compile(r"&#?\w+;")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_STAYS_AS_IT_IS = re.compile(r"\s*+(?:(?:https?://|www\.)\S++|\S[^\s@]*+@\S++)?\s*+")
_DEEPEST = 50


class Line(NamedTuple):
    source: str
    """As the document has it."""
    text: str
    """Without tags, code or escapes."""
    marks: tuple[Mark, ...]
    is_escaped: bool

    @classmethod
    def of(cls, source: str, is_escaped: bool) -> "Line":
        tags = list(find_tags(source))
        reader = _Reader(source, tags, partners(tags), is_escaped)
        marks = reader.marks(0, len(tags), len(source))
        return cls(source, "".join(reader.pieces), marks, is_escaped)

    @property
    def phrases(self) -> list[str]:
        """What its tags mark. Their translations show where the tags belong in the line's translation."""
        return list(dict.fromkeys(self._phrases(self.marks, self.text.strip())))

    def translated(self, translation: str, phrases: dict[str, str]) -> str:
        """A translation that has the line's tags already is taken as it is."""
        if self.marks and has_the_tags_of(translation, self.source):
            if not self.is_escaped:
                return translation
            return _BARE_AMPERSAND.sub("&amp;", without_bare_brackets(translation))
        words = " ".join(translation.splitlines()).strip()
        # An empty line would join its paragraph to the next.
        if not words or words == self.text.strip():
            return self.source
        return with_marks(words, self.text, self.marks, phrases, _escaped if self.is_escaped else str)

    def _phrases(self, marks: Sequence[Mark], whole: str) -> Iterator[str]:
        for mark in marks:
            phrase = self.text[mark.start : mark.end].strip()
            if phrase != whole and any(map(str.isalpha, phrase)):
                yield phrase
            yield from self._phrases(mark.inner, phrase)


class _Reader:
    def __init__(self, source: str, tags: list[Tag], closing: dict[int, int], is_escaped: bool) -> None:
        self._source, self._tags, self._closing, self._is_escaped = source, tags, closing, is_escaped
        self.pieces: list[str] = []
        self._length = self._position = 0

    def marks(self, first: int, last: int, end: int, depth: int = 0) -> tuple[Mark, ...]:
        """Reads on to `end`, over the tags from the place `first` up to `last`."""
        found, place = [], first
        while place < last:
            tag, partner = self._tags[place], self._closing.get(place, place)
            closing = self._tags[partner]
            self._read_to(tag.start)
            start, content = self._length, self._source[tag.end : closing.start]
            is_fixed = tag.holds_code or _STAYS_AS_IT_IS.fullmatch(content)
            if partner == place or is_fixed or depth > _DEEPEST:
                gaps = [self._source[at : at + 1].isspace() for at in (max(0, tag.start - 1), closing.end)]
                is_spaced = any(gaps) if partner != place or tag.is_whole else all(gaps)
                found.append(Mark(start, start, self._source[tag.start : closing.end], "", (), is_spaced))
            else:
                self._position = tag.end
                inner = self.marks(place + 1, partner, closing.start, depth + 1)
                opening, ending = (self._source[each.start : each.end] for each in (tag, closing))
                found.append(Mark(start, self._length, opening, ending, inner))
            self._position, place = closing.end, partner + 1
        self._read_to(end)
        return tuple(found)

    def _read_to(self, end: int) -> None:
        text = self._source[self._position : end]
        if self._is_escaped:
            text = unescaped(text)
        text = re.sub(r"[\r\n]+", " ", text)
        if text := text.lstrip(" ") if self.pieces and self.pieces[-1].endswith(" ") else text:
            self.pieces.append(text)
            self._length += len(text)


def has_the_tags_of(translation: str, source: str) -> bool:
    """A system is given `&lt;b&gt;` as `<b>`. Where it copies that, the result is text and no tag."""
    if tag_counts(translation) != tag_counts(source):
        return False
    return tag_counts(unescaped(translation)) == tag_counts(unescaped(source))


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)
