"""Raw text in, raw text out."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, islice, starmap
from pathlib import Path
from statistics import fmean
from typing import Self, TypeVar

from jhu_robust.engines import Engine, Listener
from jhu_robust.errors import InputError
from jhu_robust.files import sha256
from jhu_robust.limits import LARGEST_BEAM
from jhu_robust.notices import LOGGER
from jhu_robust.system.answers import counted, usable
from jhu_robust.system.description import Backend
from jhu_robust.system.kinds import TRANSLATORS, open_translator
from jhu_robust.system.lines import CutLine, LineHandling
from jhu_robust.system.models import SockeyeModels
from jhu_robust.system.spool import spooled
from jhu_robust.system.translator import Runtime, Translation, Translator
from jhu_robust.text import TextPipeline
from jhu_robust.text.placeholders import hide
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.store import files_under

_Answer = TypeVar("_Answer")
_ByPiece = list[list[Translation]]


class System:
    """Translates raw text with the model, ensemble, combination or other translator in a folder.

    The model is loaded at the first call and stays loaded until `close`, the end of a `with` block, or the
    end of the program. Several threads may share a system; their calls take turns. A long input is kept
    on disk, not in memory. `backend` and `int8` default to what the system's recipe said.
    """

    def __init__(
        self,
        folder: Path | str,
        backend: Backend | None = None,
        int8: bool | None = None,
        threads: int | None = None,
    ) -> None:
        self.folder = Path(folder)
        runtime = Runtime(threads or available_cores(), backend, int8)
        self.translator = open_translator(self.folder.absolute(), runtime)
        self.description = self.translator.setup.description
        self.name, self.pair = self.description.name, self.translator.pair
        self._lock = threading.RLock()
        if (int8 or backend not in (None, "auto")) and "backends" not in self.translator.abilities:
            raise InputError(
                f"{folder} is {self.translator.in_words}, which has no choice of backend or int8."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self, listener: Listener | None = None) -> None:
        """Loads the model now, rather than at the first call."""
        with self._lock:
            self.translator.load(listener)

    def close(self) -> None:
        """Frees the model and ends its process. A later call loads it again."""
        with self._lock:
            self.translator.close()

    def ensure_installed(self, announce: Callable[[str], None] = LOGGER.warning) -> None:
        """Fetches whichever of its engines this machine lacks."""
        self.translator.ensure_installed(announce)

    def translate(
        self, lines: Iterable[str], beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[str]:
        """Gives exactly one line for each line. A blank line gives a blank line."""
        return (best.text for (best,) in self.nbest(lines, 1, beam, listener))

    def nbest(
        self, lines: Iterable[str], size: int, beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[list[Translation]]:
        """Up to `size` translations of each line, best first. A split line joins its pieces rank by rank."""
        if isinstance(lines, str):
            raise InputError("Give a list of lines to translate, not one string.")
        for name, value in (("The beam", beam), ("nbest", size)):
            if value is not None and not 1 <= value <= LARGEST_BEAM:
                raise InputError(f"{name} must be 1 or more and at most {LARGEST_BEAM:,}, not {value}.")

        def translated(cut_lines: Iterable[CutLine]) -> Iterator[tuple[CutLine, _ByPiece]]:
            pieces = (piece for line in cut_lines for piece in line.texts)
            count = sum(len(line.texts) for line in cut_lines)
            answers = self._answers(lambda: self.translator.candidates(pieces, size, beam, listener), count)
            for line in cut_lines:
                yield line, [usable(each, size, self.name) for each in islice(answers, len(line.texts))]

        def checked(line: CutLine, by_piece: _ByPiece) -> tuple[CutLine, _ByPiece | None]:
            """A line that has lost a sentence is cut anew, and has no translation yet."""
            if self._lines.has_lost_a_sentence(line, [ranked[0].text for ranked in by_piece]):
                return self._cut(line.source, by_sentence=True), None
            return line, by_piece

        with (
            spooled(map(self._cut, lines)) as cut_lines,
            spooled(starmap(checked, translated(cut_lines))) as drafts,
            spooled(line for line, by_piece in drafts if by_piece is None) as to_repeat,
        ):
            # Starting it here ends all decoding before the first line is given.
            repeated = translated(to_repeat)
            repeated = chain(list(islice(repeated, 1)), repeated)
            for line, by_piece in drafts:
                yield self._joined(line, next(repeated)[1] if by_piece is None else by_piece)

    def score(
        self, pairs: Iterable[tuple[str, str]], listener: Listener | None = None
    ) -> Iterator[float | None]:
        """Each target's negative log-probability per token; None if a side is empty or too long."""
        self.require_scoring()
        preparation = self.translator.preparation
        if preparation.protect_spans:
            hidden = partial(hide, extended=preparation.scores_extended_spans)
            pairs = ((hidden(source).text, hidden(target).text) for source, target in pairs)
        with spooled(pairs) as prepared:
            count = sum(1 for _ in prepared)
            for loss in self._answers(lambda: self.translator.losses(prepared, listener), count):
                yield loss.per_token if loss else None

    def require_scoring(self) -> None:
        """Raises InputError if `score` cannot be used."""
        if "score" not in self.translator.abilities:
            raise InputError(
                f"{self.name} is {self.translator.in_words}. Sentence pairs are scored by a single model."
            )

    def pieces(self, line: str) -> list[list[str]]:
        """The token sequences that the model is given for this line; in a combination, the first member."""
        with self._lock:
            return list(map(self.translator.tokens, self._cut(line).texts))

    def checksums(self) -> dict[str, str]:
        return {name: sha256(path) for name, path in files_under(self.folder)}

    def versions(self) -> dict[str, str]:
        """The versions of the tools that trained it and that decode with it."""
        kind = self.description.kind
        return self.translator.versions() | (TRANSLATORS.package_version(kind) if kind else {})

    @property
    def has_sockeye_models(self) -> bool:
        return any(_sockeye_models(self.translator))

    @property
    def text(self) -> TextPipeline:
        """The text processing of its Sockeye model; in a combination, of the first one."""
        return self._first_models.text

    @property
    def engine(self) -> Engine:
        """The engine that decodes with its Sockeye model; in a combination, with the first one."""
        return self._first_models.engine

    @property
    def _first_models(self) -> SockeyeModels:
        for models in _sockeye_models(self.translator):
            return models
        raise InputError(f"{self.name} is {self.translator.in_words}, which has no Sockeye model.")

    @cached_property
    def _lines(self) -> LineHandling:
        protect_spans, normalize_case, lexicon, _ = self.translator.preparation
        treatments = self.description.rare_words
        return LineHandling(
            self.pair,
            self.translator.length,
            self.translator.limit,
            self.description.decoding.split_above,
            protect_spans,
            normalize_case,
            kept_cases=self.description.keep_case,
            mend=lexicon.mended if lexicon and "mend" in treatments else None,
            is_copied=lexicon.is_rare if lexicon and "copy" in treatments else None,
        )

    def _cut(self, line: str, by_sentence: bool = False) -> CutLine:
        with self._lock:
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
                with self._lock:
                    answer = next(answers)
                yield answer

        with self._lock:
            answers = counted(ask(), count, self.name)
            return chain(list(islice(answers, min(count, 1))), later_answers())


def _sockeye_models(translator: Translator) -> Iterator[SockeyeModels]:
    if isinstance(translator, SockeyeModels):
        yield translator
    for member in translator.members:
        yield from _sockeye_models(member)
