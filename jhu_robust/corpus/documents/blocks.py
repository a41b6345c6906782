"""The blocks of Markdown that only the whole document shows: fenced code and tables."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class Blocks(NamedTuple):
    """The numbers of the lines, from 0."""

    code: set[int]
    tables: set[int]


def markdown_blocks(lines: Sequence[str]) -> Blocks:
    """A fence that is never closed holds no code, since a post may only have a row of tildes."""
    blocks = Blocks(set(), set())
    text = "".join(line.rstrip("\n").replace("\r", " ") + "\n" for line in lines)
    if len(lines) < 2 or not any(sign in text for sign in ("```", "~~~", "|")):
        return blocks
    for token in _parser().parse(text):
        numbers = range(*token.map or [0])
        if token.type == "fence" and token.content.count("\n") + 2 == len(numbers):
            blocks.code.update(numbers)
        elif token.type == "table_open":
            blocks.tables.update(numbers)
    return blocks


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    # Indented text is more often a nested item or a quotation than code.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline"])
