"""One line of a document, whose inline markup is taken out for translating and put back afterwards."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from jhu_robust.corpus.documents.projection import Mark, with_marks
from jhu_robust.corpus.documents.signs import Sign, unescaped
from jhu_robust.corpus.documents.stand_ins import STAND_IN, unused_stand_ins, with_stand_ins_mended
from jhu_robust.corpus.documents.tags import partners, tag_counts, without_bare_brackets

_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_ONLY_AN_ADDRESS = re.compile(r"\s*+(?:(?:https?://|www\.)\S++|\S[^\s@]*+@\S++)\s*+")
# Shorter parts are more likely those of one word, as in `<b>un</b><i>known</i>`.
_TWO_WORDS = regex.compile(r"\p{Ll}\|\p{Lu}|\p{LC}{3}\|\p{LC}{3}")
_DEEPEST = 50
_HTML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


class Line(NamedTuple):
    source: str
    """As the document has it."""
    text: str
    """Without markup or escapes, and with a stand-in for each piece of code."""
    marks: tuple[Mark, ...]
    code: Mapping[str, str]
    """What each stand-in stands for."""
    escapes: Mapping[str, str]
    """How the translation must write a character, such as `&quot;` for a quotation mark."""

    @classmethod
    def of(cls, source: str, signs: Sequence[Sign], is_html: bool) -> "Line":
        reader = _Reader(source, signs, is_html)
        marks = reader.marks(0, len(signs), len(source))
        return cls(source, "".join(reader.pieces), marks, reader.code, reader.escapes)

    @property
    def has_words(self) -> bool:
        return bool(self._without_code(self.text).strip())

    @property
    def phrases(self) -> list[str]:
        """What its tags mark. Their translations show where the tags belong in the line's translation."""
        return list(dict.fromkeys(self._phrases(self.marks, self.text.strip())))

    def translated(self, translation: str, phrases: Mapping[str, str]) -> str:
        """A translation that has the line's tags already is taken as it is."""
        if tag_counts(self.source) != tag_counts(self.text) and has_the_tags_of(translation, self.source):
            if "&" not in self.escapes:
                return translation
            return _BARE_AMPERSAND.sub("&amp;", without_bare_brackets(translation))
        words = " ".join(translation.splitlines()).strip()
        # An empty line would join its paragraph to the next.
        if not words or words == self.text.strip():
            return self.source
        words, lost = with_stand_ins_mended(words, list(self.code))
        escapes = str.maketrans(dict(self.escapes))

        def written(text: str) -> str:
            return STAND_IN.sub(lambda found: self.code.get(found[0], found[0]), text.translate(escapes))

        return with_marks(words, self.text, self.marks, phrases, lost, written)

    def _phrases(self, marks: Sequence[Mark], whole: str) -> Iterator[str]:
        for mark in marks:
            phrase = self.text[mark.start : mark.end].strip()
            if phrase != whole and any(map(str.isalpha, self._without_code(phrase))):
                yield phrase
            yield from self._phrases(mark.inner, phrase)

    def _without_code(self, text: str) -> str:
        return STAND_IN.sub(lambda found: "" if found[0] in self.code else found[0], text)


class _Reader:
    def __init__(self, source: str, signs: Sequence[Sign], is_html: bool) -> None:
        self._source, self._signs, self._closing = source, signs, partners(signs)
        self._stand_ins, self._is_html = unused_stand_ins(unescaped(source)), is_html
        edges = [0, *(edge for sign in signs for edge in (sign.start, sign.end)), len(source)]
        self._bare = {
            each for start, end in zip(edges[::2], edges[1::2], strict=True) for each in source[start:end]
        }
        self.pieces: list[str] = []
        self.code: dict[str, str] = {}
        self.escapes = dict(_HTML_ESCAPES) if is_html else {}
        self._length = self._position = 0

    def marks(self, first: int, last: int, end: int, depth: int = 0) -> tuple[Mark, ...]:
        """Reads on to `end`, over the signs from the place `first` up to `last`."""
        found, place = [], first
        while place < last:
            sign, partner = self._signs[place], self._closing.get(place, place)
            closing = self._signs[partner]
            self._read_to(sign.start)
            whole, content = self._source[sign.start : closing.end], self._source[sign.end : closing.start]
            if sign.role == "escape":
                self._read_escape(sign.name, whole)
            elif sign.role == "word" or _ONLY_AN_ADDRESS.fullmatch(content) or (content and depth > _DEEPEST):
                self._read_code(whole)
            elif content.strip():
                found.append(self._element(place, partner, depth))
            else:
                found.append(self._point(sign, closing.end))
            self._position, place = closing.end, partner + 1
        self._read_to(end)
        return tuple(found)

    def _element(self, place: int, partner: int, depth: int) -> Mark:
        sign, closing = self._signs[place], self._signs[partner]
        # In `<a>Back</a><a>Next</a>`, only the tags keep two words apart.
        touches = place > 0 and self._signs[place - 1].is_closing and self._signs[place - 1].end == sign.start
        seam = f"{self.pieces[-1][-3:] if self.pieces else ''}|{self._source[sign.end : sign.end + 3]}"
        if is_apart := touches and bool(_TWO_WORDS.search(seam)):
            self._add(" ")
        start, self._position = self._length, sign.end
        inner = self.marks(place + 1, partner, closing.start, depth + 1)
        opening, ending = (self._source[each.start : each.end] for each in (sign, closing))
        return Mark(start, self._length, opening, ending, inner, is_space=is_apart)

    def _point(self, sign: Sign, end: int) -> Mark:
        """Gives the mark of something that has no text, such as an image or a tag without its partner."""
        gaps = self._source[sign.start - 1 : sign.start].isspace(), self._source[end : end + 1].isspace()
        # `<b> </b>` is a space too.
        is_space = sign.role == "space" or (
            " " in self._source[sign.end : end].split("<")[0] and not any(gaps)
        )
        mark = Mark(self._length, self._length, self._source[sign.start : end], "", (), gaps, is_space)
        self._add(" " * is_space)
        return mark

    def _read_escape(self, character: str, escape: str) -> None:
        """A line that has `<` as well as `&lt;` means two things by them, so its escape is kept like code."""
        is_only_a_spelling = not character.isascii() or character.isalnum()
        if is_only_a_spelling or (character in self._bare and escape[0] == "&" and character not in "&<>"):
            self._add(character)
        elif character in self._bare and not self._is_html:
            self._read_code(escape)
        else:
            self.escapes[character] = escape
            self._add(character)

    def _read_code(self, code: str) -> None:
        self.code[stand_in := next(self._stand_ins)] = code
        self._add(stand_in)

    def _read_to(self, end: int) -> None:
        self._add(self._source[self._position : end])

    def _add(self, text: str) -> None:
        if text := text.lstrip(" ") if self.pieces and self.pieces[-1].endswith(" ") else text:
            self.pieces.append(text)
            self._length += len(text)


def has_the_tags_of(translation: str, source: str) -> bool:
    """A system is given `&lt;b&gt;` as `<b>`. Where it copies that, the result is text and no tag."""
    if tag_counts(translation) != tag_counts(source):
        return False
    return tag_counts(unescaped(translation)) == tag_counts(unescaped(source))
