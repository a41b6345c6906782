"""What all kinds of markup are read into, and how HTML is read into that."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Literal, NamedTuple

from jhu_robust.corpus.documents.tags import BLOCKS, INLINE, Tag, find_tags, partners

# `html.unescape` alone would also rewrite the bare `&copy=1` of a link.
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|(?P<name>\w{1,32}));")

Role = Literal["opening", "closing", "word", "point", "space", "escape", "boundary"]
"""What a sign is to its sentence.

| role | example | the model gets |
|---|---|---|
| opening, closing | `<b>`, `**` | The words between them. |
| word | `<code>ls</code>`, `$x^2$` | A stand-in. |
| point | `<img>`, `[^1]` | Nothing. |
| space | `&nbsp;`, `\\N` | A space. |
| escape | `&eacute;`, `\\"` | The character. |
| boundary | `<p>`, a table's bar | The text on each side of it as a line of its own. |
"""


class Sign(NamedTuple):
    """A stretch of a text that is markup."""

    start: int
    end: int
    role: Role
    name: str = ""
    """An opening and its closing have the same name. An escape has its character here."""

    @property
    def is_closing(self) -> bool:
        return self.role == "closing"

    @property
    def is_whole(self) -> bool:
        return self.role not in ("opening", "closing")

    def within(self, start: int, end: int) -> "Sign":
        """Gives the sign as it stands in that part of its text."""
        return self._replace(start=max(self.start, start) - start, end=min(self.end, end) - start)


def without_overlaps(signs: Iterable[Sign]) -> list[Sign]:
    """Of two signs that overlap, the earlier one counts, or else the longer one."""
    kept: list[Sign] = []
    for sign in sorted(signs, key=lambda sign: (sign.start, -sign.end)):
        if not kept or sign.start >= kept[-1].end:
            kept.append(sign)
    return kept


def html_signs(text: str) -> Iterator[Sign]:
    """An element of code is one sign, which overlaps the signs inside it."""
    tags = list(find_tags(text))
    closing = partners(tags)
    closers = set(closing.values())
    breaks = [match.start() for match in re.finditer(r"[\r\n]", text)]
    blocks = [tag.start for tag in tags if tag.name in BLOCKS]
    for place, tag in enumerate(tags):
        last = tags[closing.get(place, place)]
        spans_lines, holds_a_block = (
            bisect_left(places, tag.start) < bisect_left(places, last.end) for places in (breaks, blocks)
        )
        if _ends_a_line(tag, last, place in closers, spans_lines, holds_a_block):
            yield Sign(tag.start, last.end if tag.holds_code else tag.end, "boundary")
        elif tag.holds_code and last is not tag:
            yield Sign(tag.start, last.end, "word")
        else:
            role: Role = "point" if tag.is_whole else "closing" if tag.is_closing else "opening"
            yield Sign(tag.start, tag.end, role, tag.name)


def _ends_a_line(tag: Tag, last: Tag, closes_one: bool, spans_lines: bool, holds_a_block: bool) -> bool:
    """Whether a tag cannot be part of one line. `last` closes it, or is the tag itself."""
    if tag.name in BLOCKS:
        return True
    if tag.name in INLINE or tag.is_whole or closes_one:
        return spans_lines and (tag.holds_code or last is tag)
    # A line without its closing tag would take a tag that HTML does not have for text.
    return spans_lines or last is tag or holds_a_block


def entities(text: str) -> Iterator[Sign]:
    for entity in _ENTITY.finditer(text):
        if (character := _character(entity)) == entity[0]:
            continue
        if character.isprintable() and character.strip():
            yield Sign(*entity.span(), "escape", character)
        else:
            yield Sign(*entity.span(), "space" if character.isspace() else "point")


def unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    return html5.get(entity[0][1:], entity[0]) if entity["name"] else html.unescape(entity[0])
