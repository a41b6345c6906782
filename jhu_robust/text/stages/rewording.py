"""What the stages that rewrite words share."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import regex
from rapidfuzz.distance import Levenshtein

from jhu_robust.languages import UNSPACED
from jhu_robust.text.stages.stage import Change, Piece, by_line
from jhu_robust.text.terms.finding import FoundTerm

_CODE = regex.compile(
    r"""\w\((?!s\))\w       # a call, but not `file(s)`
      | \w[ ][-+]?=[ ]\w    # an assignment
      | "\w+":[ ]?["\d\[{]  # a key in JSON
      | [ ]-(?:[a-z]|-[a-z]{2,})[ ]  # a command's option""",
    regex.VERBOSE,
)
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_TOKEN = regex.compile(rf"[^\W{UNSPACED}]+|.", regex.DOTALL)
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
    """Gives the change to this text, but leaves terms and rare words alone, which may look like slips.

    Rewriting Japanese helps the dictionary, so only a language with spaces keeps its rare words.
    """
    if text != piece.text:
        rare = piece.line.rare_words_in(piece.text) if not _UNSPACED.search(piece.text) else []
        if kept := piece.line.terms_in(piece.text) + rare:
            text = _without_edits_in(kept, piece.text, text)
    return None if text == piece.text else Change([piece.reworded(text)])


def _without_edits_in(kept: Sequence[FoundTerm], old: str, new: str) -> str:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    places, parts = [0, *accumulate(map(len, before))], []
    for _, start, end, first, last in Levenshtein.opcodes(before, after).as_list():
        is_kept = any(term.start < places[end] and places[start] < term.end for term in kept)
        parts += before[start:end] if is_kept else after[first:last]
    return "".join(parts)


def is_code(line: Sequence[Piece]) -> bool:
    return any(_MAY_BE_CODE.search(piece.text) and _CODE.search(piece.text) for piece in line)
