"""From a line of input to the pieces that models translate, and from their translations back to a line."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from jhu_robust.languages import Pair
from jhu_robust.text.casing import LineCase, line_case, sentence_case
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.placeholders import Hidden, hide, kept_apart, peel, restore
from jhu_robust.text.splitting import join_pieces


class CutLine(NamedTuple):
    pieces: list[str]
    spans: list[str]
    before: str
    after: str
    case: LineCase | None


class LineHandling(NamedTuple):
    pair: Pair
    split: Callable[[str], list[str]]
    protects: bool
    evens_case: bool
    """Whether a line that is all in one case is translated as a normal one."""
    kept_cases: tuple[LineCase, ...]
    """Those that its translation is then put into."""

    def cut(self, line: str) -> CutLine:
        before, middle, after = peel(line) if self.protects else ("", line, "")
        text, spans = hide(middle) if self.protects else (middle, [])
        case = line_case(text) if self.evens_case else None
        pieces = self.split(sentence_case(text) if case else text)
        return CutLine(pieces, spans, before, after, case if case in self.kept_cases else None)

    def join(self, line: CutLine, translations: Sequence[str]) -> str:
        if line.case:
            translations = [text.upper() if line.case == "upper" else text.lower() for text in translations]
        if not self.protects:
            return join_pieces(list(translations), self.pair.target)
        spans = iter(line.spans)
        restored = [
            restore(translation, Hidden(piece, list(islice(spans, piece.count(PLACEHOLDER)))))
            for piece, translation in zip(line.pieces, translations, strict=True)
        ]
        return kept_apart(["", line.before, join_pieces(restored, self.pair.target), line.after, ""]).strip()
