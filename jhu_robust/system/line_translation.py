"""Translates whole lines with a translator that is given only their pieces."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice, starmap
from statistics import fmean
from typing import TypeVar

from jhu_robust.corpus.lines import text_lines, text_pairs
from jhu_robust.engines import Listener
from jhu_robust.system.answers import counted, usable
from jhu_robust.system.lines import CutLine, LineHandling, WholeLines
from jhu_robust.system.spool import spooled
from jhu_robust.system.translator import Loss, Translation, Translator
from jhu_robust.text.placeholders import hide

_Answer = TypeVar("_Answer")
_ByPiece = list[list[Translation]]
# The indentation of the next line belongs to the break.
_LINE_BREAK = re.compile(r"(\r?\n[ \t]*)")


class LineTranslation:
    def __init__(self, translator: Translator) -> None:
        self.translator, self.description = translator, translator.setup.description
        self.name = self.description.name
        self.lock = threading.RLock()
        """It is held whenever the translator works."""

    def candidates(
        self, lines: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        """Up to `size` translations of each text. Its lines are translated apart, and keep their breaks."""
        breaks_in: dict[int, list[str]] = {}

        def single_lines() -> Iterator[str]:
            for place, text in enumerate(text_lines(lines, "the text to translate")):
                parts = _LINE_BREAK.split(text)
                # The lines of an open file each end in a break, which is no part of their text.
                parts = parts[:1] if parts[2:] == [""] else parts
                if parts[1:]:
                    breaks_in[place] = parts[1::2]
                yield from parts[::2]

        # All the input is read before the first translation is given.
        translated = self._of_single_lines(single_lines(), size, beam, listener)
        for place, first in enumerate(translated):
            breaks = breaks_in.pop(place, [])
            yield _with_breaks([first, *islice(translated, len(breaks))], breaks) if breaks else first

    def _of_single_lines(
        self, lines: Iterable[str], size: int, beam: int | None, listener: Listener | None
    ) -> Iterator[list[Translation]]:
        """A split line joins its pieces rank by rank."""

        def translated(cut_lines: Iterable[CutLine]) -> Iterator[tuple[CutLine, _ByPiece]]:
            pieces = (piece for line in cut_lines for piece in line.texts)
            count = sum(len(line.texts) for line in cut_lines)
            answers = self._answers(lambda: self.translator.candidates(pieces, size, beam, listener), count)
            for line in cut_lines:
                yield line, [usable(each, size, self.name) for each in islice(answers, len(line.texts))]

        def checked(line: CutLine, by_piece: _ByPiece) -> tuple[CutLine, _ByPiece | None]:
            """A line that has lost a sentence is cut anew, and has no translation yet."""
            if self._lines.has_lost_a_sentence(line, [ranked[0].text for ranked in by_piece]):
                return self.cut(line.source, by_sentence=True), None
            return line, by_piece

        with (
            spooled(map(self.cut, lines)) as cut_lines,
            spooled(starmap(checked, translated(cut_lines))) as drafts,
            spooled(line for line, by_piece in drafts if by_piece is None) as to_repeat,
        ):
            # Starting it here ends all decoding before the first line is given.
            repeated = translated(to_repeat)
            repeated = chain(list(islice(repeated, 1)), repeated)
            for line, by_piece in drafts:
                yield self._joined(line, next(repeated)[1] if by_piece is None else by_piece)

    def losses(self, pairs: Iterable[tuple[str, str]], listener: Listener | None) -> Iterator[Loss | None]:
        preparation, pairs = self.translator.preparation, text_pairs(pairs)
        if preparation.protect_spans:
            hidden = partial(hide, extended=preparation.scores_extended_spans)
            pairs = ((hidden(source).text, hidden(target).text) for source, target in pairs)
        with spooled(pairs) as prepared:
            yield from self._answers(
                lambda: self.translator.losses(prepared, listener), sum(1 for _ in prepared)
            )

    @cached_property
    def _lines(self) -> LineHandling | WholeLines:
        if self.translator.takes_whole_lines:
            return WholeLines()
        protect_spans, normalize_case, lexicon, _ = self.translator.preparation
        treatments = self.description.rare_words
        return LineHandling(
            self.translator.pair,
            self.translator.length,
            self.translator.limit,
            self.description.decoding.split_above,
            protect_spans,
            normalize_case,
            kept_cases=self.description.keep_case,
            mend=lexicon.mended if lexicon and "mend" in treatments else None,
            is_copied=lexicon.is_rare if lexicon and "copy" in treatments else None,
            with_sharp_s=lexicon.with_sharp_s if lexicon else str,
        )

    def cut(self, line: str, by_sentence: bool = False) -> CutLine:
        with self.lock:
            return self._lines.cut(line, by_sentence)

    def _joined(self, line: CutLine, by_piece: _ByPiece) -> list[Translation]:
        return [
            Translation(
                self._lines.join(line, [piece.text for piece in same_rank]),
                fmean(piece.score for piece in same_rank),
            )
            for same_rank in zip(*by_piece, strict=False)
        ] or [Translation(self._lines.join(line, []), 0.0)]

    def _answers(self, ask: Callable[[], Iterable[_Answer]], count: int) -> Iterator[_Answer]:
        """Has the translator start at once. The lock is held while it works, and never between answers."""

        def later_answers() -> Iterator[_Answer]:
            for _ in range(count - 1):
                with self.lock:
                    answer = next(answers)
                yield answer

        with self.lock:
            answers = counted(ask(), count, self.name)
            return chain(list(islice(answers, min(count, 1))), later_answers())


def _with_breaks(by_line: list[list[Translation]], breaks: list[str]) -> list[Translation]:
    """Joins lines rank by rank. A line with fewer translations, such as a blank one, repeats its last."""
    joined = []
    for rank in range(max(map(len, by_line))):
        lines = [ranked[min(rank, len(ranked) - 1)] for ranked in by_line]
        text = "".join(line.text + after for line, after in zip(lines, [*breaks, ""], strict=True))
        joined.append(Translation(text, fmean([line.score for line in lines if line.text] or [0.0])))
    return joined
