"""A segment with what its file says about it."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

Side = Literal["source", "target"]
Role = Literal["source", "reference", "hypothesis"]

BREAK = "\uffff"
"""Stands for a line break that was markup. XML cannot hold this character, so it is never text."""
_SPACED_BREAK = re.compile(f" ?{BREAK}[{BREAK} ]*")


class Document(NamedTuple):
    id: str = ""
    # What a submission copies from its source, such as setid, genre and origlang.
    attributes: Mapping[str, Any] = MappingProxyType({})
    domain: str = ""


class Segment(NamedTuple):
    """Whatever the format does not record is left empty."""

    text: str
    line: int
    document: Document = Document()
    id: str = ""
    paragraph: int = 0
    language: str = ""
    role: Role | None = None
    # The translator or the system, which tells apart the translations within one file.
    author: str = ""
    # A record's text with its line breaks, if it has any. In `text` they are spaces.
    with_breaks: str = ""
    # A record's lists of terms by their names, as they were written. `term_lists.py` reads them.
    term_lists: Mapping[str, Any] = MappingProxyType({})
    # What a record asks of its translator.
    instruction: str = ""

    @property
    def whole_text(self) -> str:
        return self.with_breaks or self.text

    @property
    def key(self) -> tuple[str, str]:
        return self.document.id, self.id

    @property
    def label(self) -> str:
        parts = [f"segment {self.id}"] if self.id else []
        parts += [f"document '{self.document.id}'"] if self.document.id else []
        return " of ".join(parts) or "a segment without an id"

    def may_match(self, other: "Segment") -> bool:
        """Whether the ids agree, as far as both formats record them."""
        ids = zip(self.key, other.key, strict=True)
        return all(mine == theirs or not mine or not theirs for mine, theirs in ids)


def on_one_line(text: str) -> str:
    return re.sub(r"\r?\n", " ", text) if "\n" in text else text


def element_text(text: str) -> str:
    """The white space around an element's text is layout. A `BREAK` becomes a space, unless it has one."""
    if BREAK in text:
        text = _SPACED_BREAK.sub(" ", text)
    return on_one_line(text.strip(" \t\r\n"))
