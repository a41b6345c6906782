"""HTML's tags, found without rewriting anything: a parser would not give the same bytes back."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = _names(
    "address article aside blockquote body br button caption dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 head header hr html legend li link main meta nav ol option p pre script "
    "section select style summary table tbody td textarea tfoot th thead title tr ul"
)
INLINE = _names(
    "a abbr b bdi bdo big cite code del dfn em font i img input ins kbd label mark math q s samp small span "
    "strike strong sub sup svg time tt u var wbr"
)
VOID = _names("br hr img input link meta wbr")
_CODE = _names("code kbd math pre samp script style svg tt var")

_TAG = re.compile(
    r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<![A-Za-z][^<>]*>|<\?[A-Za-z][^<>]*\?>|"
    r"""<(/?)([A-Za-z][\w:-]*+)((?:\s(?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*+)?/?)>""",
    re.S,
)
_NOT_TO_TRANSLATE = re.compile(r"""\btranslate\s*=\s*["']?no\b|\bnotranslate\b""", re.I)


class Tag(NamedTuple):
    start: int
    end: int
    name: str
    """It is `!` for a comment or a declaration."""
    is_closing: bool
    is_whole: bool
    """Whether it needs no closing tag."""
    holds_code: bool


def find_tags(text: str) -> Iterator[Tag]:
    """A word in angle brackets, such as `<sigh>`, is text unless HTML has it or it is closed again."""
    found = list(_TAG.finditer(text))
    closed = {match[2].lower() for match in found if match[1]}
    for match in found:
        name, attributes = (match[2] or "!").lower(), match[3] or ""
        is_whole = name == "!" or name in VOID or attributes.endswith("/")
        if is_whole or name in BLOCKS or name in INLINE or name in closed:
            holds_code = name in _CODE or bool(_NOT_TO_TRANSLATE.search(attributes))
            yield Tag(match.start(), match.end(), name, bool(match[1]), is_whole, holds_code)


def partners(tags: list[Tag]) -> dict[int, int]:
    """The place of each opening tag's closing tag. Tags that overlap or stay open have none."""
    found: dict[int, int] = {}
    opened: list[int] = []
    open_names: Counter[str] = Counter()
    for place, tag in enumerate(tags):
        if not (tag.is_closing or tag.is_whole):
            opened.append(place)
            open_names[tag.name] += 1
        elif tag.is_closing and open_names[tag.name]:
            while True:
                open_names[(inner := tags[start := opened.pop()]).name] -= 1
                if inner.name == tag.name:
                    found[start] = place
                    break
    return found


def tag_counts(text: str) -> Counter[str]:
    return Counter(f"</{tag.name}>" if tag.is_closing else f"<{tag.name}>" for tag in find_tags(text))


def unpaired_tags(text: str) -> int:
    tags = list(find_tags(text))
    return sum(not tag.is_whole for tag in tags) - 2 * len(partners(tags))


def is_html(text: str) -> bool:
    """Whether blocks give it its shape, so that `&` and `<` are escaped. A post may only mention tags."""
    tags = list(find_tags(text := text.strip()))
    blocks = [tag for tag in tags if tag.name in BLOCKS or text[tag.start : tag.start + 3] in ("<!D", "<!d")]
    if not blocks:
        return False
    # Plain text has its paragraphs between blank lines, so with those it takes a whole block at either end.
    is_closed, begins = any(tag.is_closing for tag in blocks), tags[0].start == 0
    if "\n\n" in text:
        return (is_closed and begins) or (blocks[-1].is_closing and blocks[-1].end == len(text))
    return is_closed or begins
