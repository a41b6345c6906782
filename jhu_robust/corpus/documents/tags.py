"""HTML's tags, found without rewriting anything: a parser would not give the same bytes back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from typing import NamedTuple, Protocol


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
_VOID_UNLESS_CLOSED = _names("area base col embed source track")
_CODE = _names("code kbd math pre samp script style svg tt var")

_TAG = re.compile(
    r"<!--|<!\[CDATA\[|<![A-Za-z][^<>]*>|<\?[A-Za-z][^<>]*\?>|"
    r"""<(/?)([A-Za-z][\w:-]*+)((?:\s(?:=\s*+"[^"]*"|=\s*+'[^']*'|[^<>])*+)?/?)>"""
)
# No tag counts between such an opening and its end, whatever a script's strings look like.
_END_OF_RAW_TEXT = {
    "<!--": re.compile("-->"),
    "<![CDATA[": re.compile(r"\]\]>"),
    "script": re.compile(r"(?=</script[\s/>])", re.I),
    "style": re.compile(r"(?=</style[\s/>])", re.I),
}
# In `<a href=/news/>`, the last slash belongs to the value.
_ENDS_IN_AN_UNQUOTED_VALUE = re.compile(r"""=\s*+[^\s"'=]*+\Z""")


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
    found = list(_like_tags(text))
    closed = {tag.name for tag in found if tag.is_closing}
    for tag in found:
        if tag.name in _VOID_UNLESS_CLOSED and tag.name not in closed:
            yield tag._replace(is_whole=True)
        elif tag.is_whole or tag.name in BLOCKS or tag.name in INLINE or tag.name in closed:
            yield tag


def _like_tags(text: str) -> Iterator[Tag]:
    position, ends = 0, dict(_END_OF_RAW_TEXT)

    def end_of_raw_text(opening: str) -> int | None:
        if opening in ends and (end := ends[opening].search(text, position)):
            return end.end()
        # No later opening of this kind has an end either, so the text is not searched again.
        ends.pop(opening, None)
        return None

    while match := _TAG.search(text, position):
        position = match.end()
        if match[0] in _END_OF_RAW_TEXT:
            if end := end_of_raw_text(match[0]):
                yield Tag(match.start(), position := end, "!", False, True, False)
            continue
        name, attributes = (match[2] or "!").lower(), match[3] or ""
        closes_itself = attributes.endswith("/") and not _ENDS_IN_AN_UNQUOTED_VALUE.search(attributes)
        is_whole = name == "!" or name in VOID or closes_itself
        holds_code = name in _CODE or ("translate" in attributes.lower() and _forbids_translating(match[0]))
        yield Tag(match.start(), position, name, bool(match[1]), is_whole, holds_code)
        if not (match[1] or is_whole):
            position = end_of_raw_text(name) or position


class _Attributes(HTMLParser):
    def __init__(self, tag: str) -> None:
        super().__init__()
        self.values: dict[str, str] = {}
        self.feed(tag)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.values = {name: (value or "").lower() for name, value in attrs}


def _forbids_translating(tag: str) -> bool:
    values = _Attributes(tag).values
    return values.get("translate") == "no" or "notranslate" in values.get("class", "").split()


class _Bracket(Protocol):
    """A tag, or a sign of any other markup."""

    @property
    def name(self) -> str: ...
    @property
    def is_closing(self) -> bool: ...
    @property
    def is_whole(self) -> bool: ...


def partners(tags: Sequence[_Bracket]) -> dict[int, int]:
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


def without_bare_brackets(text: str) -> str:
    """Escapes each `<` that starts no tag, as in `1 < 2`."""
    parts, done = [], 0
    for tag in find_tags(text):
        parts += [text[done : tag.start].replace("<", "&lt;"), text[tag.start : tag.end]]
        done = tag.end
    return "".join([*parts, text[done:].replace("<", "&lt;")])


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
