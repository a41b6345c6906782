"""Text that Moses or an HTML encoder has escaped, so that it has `it&apos;s` for `it's`."""

import html
import re
from collections.abc import Sequence
from html.entities import html5

from jhu_robust.corpus.segment import on_one_line

# `html.unescape` alone would also rewrite the bare `&copy=1` of a link.
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")
# Posts and manuals have these four of their own, so they are no sign of an encoder.
_TELLING = r"&(?!(?:amp|lt|gt|nbsp);)(?:#[xX]?[0-9a-fA-F]{1,7}|[A-Za-z]{2,31});"
# An entity that is used touches a letter or encloses a quotation. One that is mentioned stands alone.
_ENTITY_IN_USE = re.compile(rf"\w[.,!?]?{_TELLING}|{_TELLING}\w|&quot; [^&]+ &quot;")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_SPLIT_HYPHEN = " @-@ "
_SHARE_OF_LINES = 0.02
_FEWEST_LINES = 2


def is_escaped(lines: Sequence[str]) -> bool:
    """Tells whether the lines use entities in place of characters, and do not just mention a few."""
    return _are_many(
        sum(bool(_ENTITY_IN_USE.search(line)) and not _TAG.search(line) for line in lines), lines
    )


def is_moses_output(lines: Sequence[str]) -> bool:
    """Tells whether the lines are also cut into tokens, as in `it &apos;s well @-@ known .`"""
    spaced_stops = sum(line.rstrip().endswith(" .") for line in lines)
    plain_stops = sum(line.rstrip().endswith(".") for line in lines) - spaced_stops
    has_split_hyphens = _are_many(sum(_SPLIT_HYPHEN in line for line in lines), lines)
    return has_split_hyphens or (spaced_stops > plain_stops and is_escaped(lines))


def unescaped_line(line: str) -> str:
    """Decodes each entity once. A line with tags stays as it is, since its `&lt;` must not become a tag."""
    if "&" not in line or _TAG.search(line):
        return line
    return _ENTITY.sub(_character, line)


def _character(entity: re.Match[str]) -> str:
    return on_one_line(html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0]))


def _are_many(count: int, lines: Sequence[str]) -> bool:
    return count >= _FEWEST_LINES and count > _SHARE_OF_LINES * len(lines)
