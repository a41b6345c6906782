"""Raw text in, raw text out."""

import json
import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import fmean

from jhu_robust.engines import Listener, get_engine
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, stored_lines
from jhu_robust.system.combination import Combination
from jhu_robust.system.description import Backend, Description, member_folder
from jhu_robust.system.lines import CutLine, LineHandling
from jhu_robust.system.models import Models, Translation
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.store import files_under

_LOGGER = logging.getLogger("jhu_robust")


class System:
    """One model, an ensemble or a combination, in a folder that can be moved to another machine.

    Each call loads the model once, in a child process, and keeps its input on disk, not in memory.
    `backend` and `int8` default to what the system's recipe said.
    """

    def __init__(
        self,
        folder: Path | str,
        backend: Backend | None = None,
        int8: bool | None = None,
        threads: int | None = None,
    ) -> None:
        self.folder = Path(folder)
        self.description = Description.read(self.folder)
        combined, decoding = self.description.combination, self.description.decoding
        folders = [self.folder / member_folder(n) for n in range(self.description.members)] or [self.folder]
        if combined and backend is None and int8 is None:
            backend, int8 = self.description.backend, self.description.int8
        self._members = [Models(each, backend, int8, threads or available_cores()) for each in folders]
        self._decoder = Combination(self._members, combined, decoding) if combined else self._members[0]
        self.text = self._members[0].text
        """In a combination, the first member's."""
        self.engine = self._members[0].engine
        self.name, self.pair = self.description.name, self.text.pair

    @cached_property
    def _lines(self) -> LineHandling:
        texts, cures = [each.text for each in self._members], self.description.rare_words
        lexicon = next(filter(None, (text.lexicon for text in texts)), None)
        return LineHandling(
            self.pair,
            self._decoder.length,
            self._decoder.limit,
            self.description.decoding.split_above,
            protects=any(text.stages.protect for text in texts),
            evens_case=any(text.stages.inline_casing for text in texts),
            kept_cases=self.description.keep_case,
            mend=lexicon.mended if lexicon and "mend" in cures else None,
            is_copied=lexicon.is_rare if lexicon and "copy" in cures else None,
        )

    def ensure_installed(self, announce: Callable[[str], None] = _LOGGER.warning) -> None:
        """Fetches whichever of its engines this machine lacks."""
        for member in self._members:
            member.engine.ensure_installed(announce)

    def translate(
        self, lines: Iterable[str], beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[str]:
        """Exactly one line for each line given. A blank line gives a blank line."""
        return (best.text for (best,) in self.nbest(lines, 1, beam, listener))

    def nbest(
        self, lines: Iterable[str], size: int, beam: int | None = None, listener: Listener | None = None
    ) -> Iterator[list[Translation]]:
        """Up to `size` translations of each line, best first. A split line joins its pieces rank by rank."""
        if isinstance(lines, str):
            raise InputError("Give a list of lines to translate, not one string.")
        if beam is not None and beam < 1:
            raise InputError(f"The beam must be 1 or more, not {beam}.")
        with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch:
            cuts = Path(scratch, "cuts")
            results = self._decoder.candidates(self._cut(lines, cuts), size, beam, Path(scratch), listener)
            for line in map(CutLine.from_json, stored_lines(cuts)):
                yield [
                    Translation(
                        self._lines.join(line, [piece.text for piece in pieces]),
                        fmean(piece.score for piece in pieces),
                    )
                    for pieces in zip(*islice(results, len(line.texts)), strict=False)
                ] or [Translation(self._lines.join(line, []), 0.0)]

    def score(
        self, pairs: Iterable[tuple[str, str]], listener: Listener | None = None
    ) -> Iterator[float | None]:
        """Each target's negative log-probability per token; None if a side is empty or too long."""
        if len(self.description.models) > 1:
            kind = "a combination" if self.description.combination else "an ensemble"
            raise InputError(f"{self.name} is {kind}. Sentence pairs are scored by a single model.")
        hidden = ((self.text.source.hidden(s), self.text.target.hidden(t)) for s, t in pairs)
        with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch:
            for loss in self._members[0].losses(hidden, Path(scratch), listener):
                yield loss.per_token if loss else None

    def pieces(self, line: str) -> list[list[str]]:
        """The token sequences that the model is given for this line; in a combination, the first member."""
        return list(map(self._members[0].tokens, self._lines.cut(line).texts))

    def checksums(self) -> dict[str, str]:
        return {name: sha256(path) for name, path in files_under(self.folder)}

    def versions(self) -> dict[str, str]:
        """Of the engines that trained it and that decode with it."""
        engines = [get_engine(self.description.engine), *(each.engine for each in self._members)]
        return {name: version for engine in engines for name, version in engine.tools().items()}

    def _cut(self, lines: Iterable[str], cuts_file: Path) -> Iterator[str]:
        with cuts_file.open("w") as cuts:
            for line in map(self._lines.cut, lines):
                print(json.dumps(line), file=cuts)
                yield from line.texts
