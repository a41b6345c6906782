"""What a backslash can mean outside LaTeX: a subtitle's tag, a line break, an escape or a part of a path."""

from collections.abc import Iterator

import regex

from jhu_robust.corpus.documents.signs import Sign
from jhu_robust.text.evidence.words import frequencies, frequency

# `{\i1}` switches italics on and `{\i0}` off. Others, such as `{\an8}`, stand alone.
_SUBTITLE_TAG = regex.compile(
    r"\{\\(?P<style>[ibus])(?P<state>[01])\}|\{\\(?:[a-z]|[1-4][ac])[^{}\s]*+\}|\{\\fn[^{}]++\}"
)
_NAME = r"[\w.$~-]*[\w$]"
# After a drive, a server, a variable or a dot. A folder within it may have spaces, as `Program Files` has.
_PATH = regex.compile(
    rf"""(?<![\w\\]) (?: [A-Za-z]: | \\\\{_NAME} | %\w++% | (?<!\S)\.\.? | HK[A-Z_]++ )
         (?: \\\\? {_NAME} (?:(?:\ [A-Z(][\w()]*+){{1,3}}+(?=\\[^nt]))? )++ \\?
      | (?<![^\s"(]) \w++ (?:\\[\w-]++)++ \.[a-z]\w{{0,3}}\b  # a relative path to a file""",
    regex.VERBOSE,
)
_BREAKS = regex.compile(
    r"(?<!\\)(?:(?<!\s)\s++)?(?P<breaks>(?:\\[nNrt]\s*+)++)(?P<word>(?<=\w)\p{Ll}\p{L}*+)?"
)
_ENDS_A_SENTENCE = regex.compile(r"[.!?:…。！？\])]")
_ESCAPE = regex.compile(
    r"""\\(?:(?P<itself>[\\"'*_%&#$\[\]()~^|`<>])|u(?P<code>(?![Dd][89A-Fa-f])[0-9A-Fa-f]{4}))"""
)


def subtitle_signs(line: str) -> Iterator[Sign]:
    for tag in _SUBTITLE_TAG.finditer(line):
        if tag["style"]:
            yield Sign(*tag.span(), "opening" if tag["state"] == "1" else "closing", f"\\{tag['style']}")
        else:
            yield Sign(*tag.span(), "point")


def path_signs(line: str) -> Iterator[Sign]:
    return (Sign(*path.span(), "word") for path in _PATH.finditer(line))


def break_signs(line: str, language: str) -> Iterator[Sign]:
    """A break within a sentence only wraps it, so the sentence is translated whole."""
    for found in _BREAKS.finditer(line):
        start, end, breaks = found.start(), found.end("breaks"), found["breaks"].strip()
        if found["word"] and _is_one_word(breaks[-1], found["word"], language):
            continue
        following = line[end : end + 1]
        goes_on = following.islower() or (breaks == r"\N" and following.isalnum())
        wraps = (
            goes_on
            and breaks in (r"\n", r"\N", r"\r\n")
            and not _ENDS_A_SENTENCE.match(line[start - 1 : start])
        )
        yield Sign(start, end, "space" if wraps else "boundary")


def _is_one_word(letter: str, rest: str, language: str) -> bool:
    """`DOMAIN\\name` has the word `name`, but `window\\nand` has a line break and the word `and`."""
    listed = frequencies(language)
    return frequency(letter + rest, listed) > frequency(rest, listed)


def escape_signs(line: str) -> Iterator[Sign]:
    for escape in _ESCAPE.finditer(line):
        character = escape["itself"] or chr(int(escape["code"], 16))
        is_visible = character.isprintable() and not character.isspace()
        yield Sign(*escape.span(), "escape", character) if is_visible else Sign(*escape.span(), "word")
