"""LaTeX within one line: formulas, and commands with their arguments."""

from collections.abc import Iterator
from functools import cache

import regex

from jhu_robust.corpus.documents.signs import Sign

# A dollar opens a formula as in Pandoc: neither `$5 or $6` nor `$HOME/$USER` has one.
_FORMULA = regex.compile(
    r"""
      \$\$ (?P<body>[^$]++) \$\$
    | (?<![\w$\\]) \$ (?!\s) (?P<body>[^$]++) (?<![\s\\]) \$ (?=th\b|[^A-Za-z0-9_${]|$)
    | (?<!\\) \\\( (?P<body>(?:(?!\\[()]).)++) \\\)
    | (?<!\\) \\\[ (?P<body>(?:(?!\\[\[\]]).)++) \\\]
    """,
    regex.VERBOSE,
)
_IS_SURELY_MATH = regex.compile(r"[\\=^_{]")
# A word beside another, a price before a word, or no letter and no digit at all.
_IS_PROSE = regex.compile(r"\p{L}{2}[,.]? \p{L}{2}|^[\d.,]++k?[,.]? \p{L}{2}|^\W*+$")
_COMMAND = regex.compile(r"(?<!\\)\\(?P<name>[A-Za-z]{2,40}+)\*?(?P<has_argument>(?=[{\[]))?")
_LONGEST_ARGUMENT = 2000
_MOST_LEFT_OPEN = 20
"""With more open brackets than this, a text is no LaTeX, and the parser would be slow to find that out."""

# The last argument of these commands is text. Any other command is carried whole.
_STYLES = "emph textbf textit textsc textsl textsf textrm textup underline enquote mbox href textcolor"
_BLOCKS = "title chapter section subsection subsubsection paragraph caption footnote thanks"
_BOUNDARIES = "begin end item par newline noindent maketitle centering hline"
_POINTS = "label index"


def formula_signs(line: str) -> Iterator[Sign]:
    position = 0
    while formula := _FORMULA.search(line, position):
        is_formula = _IS_SURELY_MATH.search(formula["body"]) or not _IS_PROSE.search(formula["body"])
        position = formula.end() if is_formula else formula.start() + 1
        if is_formula:
            yield Sign(*formula.span(), "word")


def command_signs(line: str) -> Iterator[Sign]:
    """A command has an argument, or else LaTeX knows its name. So `\\nand` is none."""
    for command in _COMMAND.finditer(line):
        name, start = command["name"], command.start()
        arguments = list(_arguments(line, command.end()))
        end = arguments[-1][1] if arguments else command.end()
        has_text = bool(arguments) and line[end - 1] == "}"
        if name in _BOUNDARIES.split():
            yield Sign(start, end, "boundary")
        elif name in _POINTS.split():
            yield Sign(start, end, "point")
        elif has_text and name in _STYLES.split():
            yield Sign(start, arguments[-1][0] + 1, "opening", "latex")
            yield Sign(end - 1, end, "closing", "latex")
        elif has_text and name in _BLOCKS.split():
            yield Sign(start, arguments[-1][0] + 1, "boundary")
            yield Sign(end - 1, end, "boundary")
        elif _is_known(name) or (arguments and not _is_escape_and_word(name, line[start - 1 : start])):
            # The tie of `Figure~\ref{a}`.
            if line[start - 1 : start] == "~":
                yield Sign(start - 1, start, "space")
            yield Sign(start, end, "word")


def _is_escape_and_word(name: str, before: str) -> bool:
    """As in `Done.\\nFile{0}`, which is a line break, a word and a format field."""
    return name[0] in "ntN" and (name[1].isupper() or before.isalnum())


def _arguments(line: str, start: int) -> Iterator[tuple[int, int]]:
    from pylatexenc.latexwalker import LatexWalker, LatexWalkerError  # slow to import

    while line[start : start + 1] in ("{", "["):
        # A percent sign would start a comment, which hides the closing brace.
        rest = line[start : start + _LONGEST_ARGUMENT].replace("%", " ")
        if sum(map(rest.count, "{[")) - sum(map(rest.count, "}]")) > _MOST_LEFT_OPEN:
            return
        walker = LatexWalker(rest, tolerant_parsing=False)
        try:
            _, _, length = walker.get_latex_braced_group(0, line[start])
        except (LatexWalkerError, RecursionError):
            return
        yield start, (start := start + length)


@cache
def _is_known(name: str) -> bool:
    from pylatexenc import latex2text  # slow to import

    return latex2text.get_default_latex_context_db().get_macro_spec(name) is not None or name in (
        "LaTeX",
        "TeX",
    )
