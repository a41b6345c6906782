"""From a line of input to the pieces that models translate, and from their translations back to a line."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from jhu_robust.languages import Pair
from jhu_robust.text.casing import LineCase, capitalised_start, line_case, sentence_case
from jhu_robust.text.invisible import without_invisible
from jhu_robust.text.literals import with_source_literals
from jhu_robust.text.markers import PLACEHOLDER
from jhu_robust.text.placeholders import Hidden, hide, kept_apart, peel, restore
from jhu_robust.text.sentences import sentences
from jhu_robust.text.splitting import join_pieces, split_line

TRANSLATION_VERSION = 2
"""Raise it when a repair changes what a system writes. Every step that translates then runs again."""

# Out of its line, a piece can have a span or a casing marker more than when it was measured.
_TOKENS_TO_SPARE = 4
_RECASING: dict[LineCase | None, Callable[[str], str]] = {"upper": str.upper, "lower": str.lower, None: str}


class Piece(NamedTuple):
    text: str
    """What the translator is given. It is empty if the piece has nothing but spans."""
    spans: list[str]
    before: str
    after: str


class CutLine(NamedTuple):
    pieces: list[Piece]
    case: LineCase | None
    source: str

    @property
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces if piece.text]


class WholeLines:
    """For a translator that takes each line as it is, and whose answers must stay as they are."""

    def cut(self, line: str, by_sentence: bool = False) -> CutLine:
        return CutLine([Piece(line, [], "", "")] if without_invisible(line).strip() else [], None, line)

    def has_lost_a_sentence(self, line: CutLine, translations: Sequence[str]) -> bool:
        return False

    def join(self, line: CutLine, translations: Sequence[str]) -> str:
        return "".join(translations)


class LineHandling(NamedTuple):
    pair: Pair
    length: Callable[[str], int]
    limit: int
    split_above: int | None
    protect_spans: bool
    normalize_case: bool
    """Whether a line that is all in one case is translated as a normal one."""
    kept_cases: tuple[LineCase, ...]
    """A line in one of these cases has its translation put into the same case."""
    mend: Callable[[str], str] | None
    is_copied: Callable[[str], bool] | None
    with_sharp_s: Callable[[str], str] = str

    def cut(self, line: str, by_sentence: bool = False) -> CutLine:
        line = without_invisible(line)
        text, spans = hide(line) if self.protect_spans else (line, [])
        case = line_case(text) if self.normalize_case else None
        text = self.with_sharp_s(text.lower()) if case == "upper" else text
        text = sentence_case(text) if case else text
        text = self.mend(text) if self.mend else text
        limit = self.limit - _TOKENS_TO_SPARE if self.protect_spans else self.limit
        left = iter(spans)
        pieces = [
            self._peeled(Hidden(piece, list(islice(left, piece.count(PLACEHOLDER)))), case)
            if self.protect_spans
            else Piece(piece, [], "", "")
            for piece in split_line(
                text, self.pair.source, self._length, limit, 0 if by_sentence else self.split_above
            )
        ]
        return CutLine(pieces, case if case in self.kept_cases else None, line)

    def has_lost_a_sentence(self, line: CutLine, translations: Sequence[str]) -> bool:
        """A model that has learned from single sentences tends to stop after the first."""

        def count(text: str, language: str) -> int:
            return sum(any(map(str.isalpha, each)) for each in sentences(text, language))

        return any(
            (due := count(piece, self.pair.source)) > 1 and count(translation, self.pair.target) < due
            for piece, translation in zip(line.texts, translations, strict=True)
        )

    def join(self, line: CutLine, translations: Sequence[str]) -> str:
        """`translations` are those of `line.texts`."""
        return with_source_literals(self._joined(line, translations), line.source, self.pair.target)

    def _joined(self, line: CutLine, translations: Sequence[str]) -> str:
        recase = _RECASING[line.case]
        left = map(recase, translations)
        if not self.protect_spans:
            return join_pieces(list(left), self.pair.target)
        whole = []
        for text, spans, before, after in line.pieces:
            # Copied words take the line's case, and true spans keep their own.
            recased = [Hidden(recase(each.text), each.spans).shown() for each in map(hide, spans)]
            restored = restore(next(left), Hidden(text, recased)) if text else ""
            whole.append(kept_apart(["", before, restored, after, ""]).strip())
        return join_pieces(whole, self.pair.target)

    def _length(self, piece: str) -> int:
        return self.length(hide(piece, self.is_copied).text if self.is_copied else piece)

    def _peeled(self, piece: Hidden, case: LineCase | None) -> Piece:
        before, middle, after = peel(piece.shown())
        text, spans = hide(middle, self.is_copied)
        return Piece(capitalised_start(text) if case else text, spans, before, after)
