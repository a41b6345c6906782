"""Markdown within one line, as Reddit and GitHub write it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import regex

from jhu_robust.corpus.documents.signs import Sign
from jhu_robust.languages import UNSPACED

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_Rule = Callable[["StateInline", bool], bool]

FILLER = "\ue000"
"""Covers what the parser must not read. It is no letter, no space and no punctuation."""

_LETTER = rf"(?![{UNSPACED}])[\p{{L}}\p{{N}}]"
# As in f*ck, 2*3 and don`t, and in LaTeX's ``quotation''.
_NO_MARKUP = regex.compile(
    rf"(?<={_LETTER})(?:\*++|`)(?={_LETTER})|(?<![`\w])``(?=\w[^`]{{0,500}}?\S''(?!`))"
)
_MAY_BE_INLINE = regex.compile(r"[*_`]|~~|\]\(|<\w+[:@]")
# The face `*_*` has none.
_HAS_WORDS = regex.compile(rf"[\p{{L}}\p{{N}}{FILLER}]")
_PYTHON_NAME = regex.compile(r"__[a-z_]{1,40}__")
# As in `*sigh* Here we go again`, where the asterisks are text, and show an action.
_ASIDE = regex.compile(r"(?<=^|[.!?]\s|\s\s)\*\p{Ll}[^*]{0,80}+\*(?=\s*+$|\s++\p{Lu})")
# What CommonMark lacks. The group `text` is translated.
_FURTHER_ELEMENTS = {
    "spoiler": regex.compile(r">!(?P<text>(?:(?!>!|!<).)++)!<"),
    "superscript": regex.compile(r"\^\((?P<text>\p{L}{2}[^()]*+)\)"),
    # A label with a capital is more likely text, as in `[Music][Applause]`.
    "reference": regex.compile(r"(?<![\w\]])!?\[(?P<text>\p{L}[^\[\]]++)\]\[(?!\p{Lu}\p{Ll})[^\[\]^]*+\]"),
}
_FOOTNOTE = regex.compile(r"\[\^[\w-]++\](?P<is_its_text>(?<=^\s*\[\^[\w-]+\]):)?")
# A fence such as ```python, and the address of a reference, such as `[guide]: guide.html`.
_LINE_WITHOUT_TEXT = regex.compile(
    r"""\s*+(?: (?:`{3,}+|~{3,}+) \ ?[\w+\#.-]*+ (?:\ \S*=.*|\ ?\{.*\})?
              | \[[^\[\]^]++\]: \s*+ (?=\S*[/\#]|\S*\.\w) \S++ (?:\s++["'(].*)? )\s*+""",
    regex.VERBOSE,
)
_END_OF_A_HEADING = regex.compile(r"\s*+#++\s.*?(?P<hashes>(?<=\s)#++)\s*+")
_TABLE_ROW = regex.compile(r"\s*+\|.*\|\s*+")


def code_signs(line: str) -> list[Sign]:
    """Gives what no other markup may be sought in."""
    if _LINE_WITHOUT_TEXT.fullmatch(line):
        return [Sign(0, len(line), "boundary")]
    tokens = _tokens(line) if "`" in line else ()
    return [_as_a_word(token) for token in tokens if token.type == "code_inline"]


def table_signs(line: str, is_in_a_table: bool) -> Iterator[Sign]:
    if is_in_a_table or _TABLE_ROW.fullmatch(line):
        yield from (Sign(*bar.span(), "boundary") for bar in regex.finditer(r"\|", line))


def link_signs(line: str) -> Iterator[Sign]:
    """Gives links, images, footnotes and spoilers."""
    for token in _tokens(line) if "](" in line or "<" in line else ():
        if token.markup == "autolink" and token.nesting == 1:
            yield _as_a_word(token)
        elif token.type in ("link_open", "image"):
            (start, end), label_end = token.meta["place"], token.meta["end of label"]
            # `table[i](x)` is a call.
            if not regex.fullmatch(r"[A-Za-z_]\[\w\]\(\w*\)", line[max(0, start - 1) : end]):
                yield from _element("link", start, line.index("[", start) + 1, label_end, end)
    for name, pattern in _FURTHER_ELEMENTS.items():
        for found in pattern.finditer(line):
            yield from _element(name, found.start(), *found.span("text"), found.end())
    for note in _FOOTNOTE.finditer(line):
        yield Sign(*note.span(), "boundary" if note["is_its_text"] else "point")
    if heading := _END_OF_A_HEADING.fullmatch(line):
        yield Sign(*heading.span("hashes"), "boundary")


def emphasis_signs(line: str) -> Iterator[tuple[Sign, ...]]:
    """Gives the signs of each stretch in italics, in bold or struck through."""
    opened: list[Sign] = []
    for token in (token for token in _tokens(line) if token.tag in ("em", "strong", "s")):
        # The token of `**` has the place of its inner asterisk.
        (start, end), width = token.meta["place"], len(token.markup)
        if token.nesting == 1:
            opened.append(Sign(end - width, end, "opening", token.markup))
            continue
        opening, closing = opened.pop(), Sign(start, start + width, "closing", token.markup)
        if _PYTHON_NAME.fullmatch(line, opening.start, closing.end):
            yield (Sign(opening.start, closing.end, "word"),)
        elif _HAS_WORDS.search(line, opening.end, start) and not _ASIDE.match(line, opening.start):
            yield opening, closing


def _as_a_word(token: "Token") -> Sign:
    start, end = token.meta["place"]
    return Sign(start, end, "word")


def _element(name: str, start: int, start_of_text: int, end_of_text: int, end: int) -> tuple[Sign, Sign]:
    return Sign(start, start_of_text, "opening", name), Sign(end_of_text, end, "closing", name)


def _tokens(line: str) -> list["Token"]:
    if not _MAY_BE_INLINE.search(line):
        return []
    parser = _parser()
    return parser.inline.parse(_NO_MARKUP.sub(lambda signs: FILLER * len(signs[0]), line), parser, {}, [])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt, rules_inline  # slow to import

    parser = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
    rules = {
        "backticks": _noting_its_place(rules_inline.backtick),
        "autolink": _noting_its_place(rules_inline.autolink),
        "link": _noting_its_place(rules_inline.link),
        "image": _noting_its_place(rules_inline.image),
        "emphasis": _noting_its_place(rules_inline.emphasis.tokenize, has_delimiters=True),
        "strikethrough": _noting_its_place(rules_inline.strikethrough.tokenize, has_delimiters=True),
    }
    for name, rule in rules.items():
        parser.inline.ruler.at(name, rule)
    return parser


def _noting_its_place(rule: _Rule, has_delimiters: bool = False) -> _Rule:
    """markdown-it's inline tokens do not know where they stood, so their rules write that into `meta`."""

    def noting(state: "StateInline", is_silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, is_silent):
            return False
        # The text before the rule's own tokens has become a token too.
        tokens = state.tokens[count:]
        if has_delimiters:
            end = state.pos
            for token in reversed(tokens):
                token.meta["place"] = end - len(token.content), end
                end -= len(token.content)
        elif own := next((token for token in tokens if token.type != "text"), None):
            own.meta["place"] = start, state.pos
            if state.src[start] in "![":
                own.meta["end of label"] = state.md.helpers.parseLinkLabel(state, state.src.index("[", start))
        return True

    return noting
