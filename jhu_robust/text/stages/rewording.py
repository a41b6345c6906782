"""What the stages that rewrite words share."""

from collections.abc import Callable, Sequence

import regex

from jhu_robust.text.stages.stage import Change, Piece, by_line

_CODE = regex.compile(
    r"""\w\((?!s\))\w       # a call, but not `file(s)`
      | \w[ ][-+]?=[ ]\w    # an assignment
      | "\w+":[ ]?["\d\[{]  # a key in JSON
      | [ ]-(?:[a-z]|-[a-z]{2,})[ ]  # a command's option""",
    regex.VERBOSE,
)
_MAY_BE_CODE = regex.compile(r"[(=:-]")


def reworded(pieces: Sequence[Piece], rewrite: Callable[[str, Sequence[Piece]], str]) -> list[Change | None]:
    """Rewrites the sentences of each line together, since each shows how careful the writer is.

    `rewrite` gets each sentence on a line of its own, and the pieces. A new apostrophe takes the form of the
    writer's.
    """
    changes: list[Change | None] = []
    for line in by_line(pieces):
        text = rewrite(given := "\n".join(piece.text for piece in line), line)
        text = text.replace("'", "’") if "’" in given and "'" not in given else text
        changes += [repair(piece, new) for piece, new in zip(line, text.split("\n"), strict=True)]
    return changes


def repair(piece: Piece, text: str) -> Change | None:
    """Gives the change to this text, unless that would correct a term away, which may look like a slip."""
    if text == piece.text:
        return None
    before, after = ({term.source for term in piece.line.terms_in(each)} for each in (piece.text, text))
    return Change([piece.reworded(text)]) if before <= after else None


def is_code(line: Sequence[Piece]) -> bool:
    return any(_MAY_BE_CODE.search(piece.text) and _CODE.search(piece.text) for piece in line)
