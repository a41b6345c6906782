"""Raw text in, raw text out."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, get_args

from jhu_robust.corpus.stored import SIDES, store_pairs
from jhu_robust.engines import Engine, Listener, ScoreJob, TokenFiles, TranslateJob, get_engine
from jhu_robust.errors import InputError
from jhu_robust.files import sha256, stored_lines, write_lines
from jhu_robust.system.description import EXPORTED, TEXT, Backend, Description, model_folder
from jhu_robust.text import TextPipeline
from jhu_robust.text.splitting import join_pieces, split_line
from jhu_robust.workflow.budget import available_cores
from jhu_robust.workflow.store import files_under


class Translation(NamedTuple):
    text: str
    score: float
    """The negative log-probability per token under the default length penalty. Lower is better."""


class System:
    """One model or an ensemble, in a folder that can be moved to another machine.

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
        self.text = TextPipeline(self.folder / TEXT)
        self.name, self.pair = self.description.name, self.text.pair
        self._threads = threads or available_cores()
        # What is asked for now outranks a stored choice that it contradicts.
        self._int8 = self.description.int8 and backend != "sockeye" if int8 is None else int8
        self.engine, self._models = self._choose(backend or ("auto" if int8 else self.description.backend))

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
        decoding = self.description.decoding
        with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch:
            job = TranslateJob(
                models=self._models,
                source=Path(scratch, "source"),
                output=Path(scratch, "output"),
                decoding=decoding.model_copy(update={"beam": beam or max(size, decoding.beam)}),
                nbest=size,
                int8=self._int8,
                threads=self._threads,
            )
            write_lines(job.source, self._token_lines(lines, Path(scratch, "counts")))
            self.engine.translate(job, listener)
            results = job.results()
            for count in map(int, stored_lines(Path(scratch, "counts"))):
                yield [
                    Translation(
                        join_pieces(
                            [self.text.target.decode(piece.tokens) for piece in pieces], self.pair.target
                        ),
                        fmean(piece.score for piece in pieces),
                    )
                    for pieces in zip(*islice(results, count), strict=False)
                ] or [Translation("", 0.0)]

    def score(
        self, pairs: Iterable[tuple[str, str]], listener: Listener | None = None
    ) -> Iterator[float | None]:
        """Each target's negative log-probability per token; None if a side is empty or too long."""
        if len(self._models) > 1:
            raise InputError(f"{self.name} is an ensemble. Sentence pairs are scored by a single model.")
        encode_source, encode_target = self.text.source.encode, self.text.target.encode
        with tempfile.TemporaryDirectory(prefix="jhu-robust-") as scratch:
            store_pairs(
                Path(scratch), ((" ".join(encode_source(s)), " ".join(encode_target(t))) for s, t in pairs)
            )
            job = ScoreJob(
                model=self._models[0],
                pairs=TokenFiles(*(Path(scratch, side) for side in SIDES)),
                output=Path(scratch, "output"),
                int8=self._int8,
                threads=self._threads,
            )
            self.engine.score(job, listener)
            yield from job.results()

    def pieces(self, line: str) -> list[list[str]]:
        """The token sequences that the model is given for this line."""
        encode = cache(self.text.source.encode)
        limit = min(model.max_length for model in self.description.models)
        split_above = self.description.decoding.split_above
        pieces = split_line(line, self.pair.source, lambda text: len(encode(text)), limit, split_above)
        return list(map(encode, pieces))

    def checksums(self) -> dict[str, str]:
        return {name: sha256(path) for name, path in files_under(self.folder)}

    def versions(self) -> dict[str, str]:
        """Of the engines that trained it and that decode with it."""
        return get_engine(self.description.engine).tools() | self.engine.tools()

    def _token_lines(self, lines: Iterable[str], counts_file: Path) -> Iterator[str]:
        with counts_file.open("w") as counts:
            for pieces in map(self.pieces, lines):
                print(len(pieces), file=counts)
                yield from map(" ".join, pieces)

    def _choose(self, backend: Backend) -> tuple[Engine, tuple[Path, ...]]:
        if backend not in get_args(Backend):
            raise InputError(f"There is no backend '{backend}'. Use one of {', '.join(get_args(Backend))}.")
        models = tuple(self.folder / model_folder(index) for index in range(len(self.description.models)))
        if backend != "sockeye" and self.description.exported:
            return get_engine("ctranslate2"), (self.folder / EXPORTED,)
        if backend == "ctranslate2" or self._int8:
            obstacle = "it is an ensemble" if len(models) > 1 else "its model was not exported"
            if self.description.models[0].transparent_attention:
                obstacle = "it has transparent attention"
            obstacle = "the backend is sockeye" if backend == "sockeye" else obstacle
            wanted = "in int8, which needs CTranslate2" if self._int8 else "on CTranslate2"
            raise InputError(f"{self.folder} cannot run {wanted}: {obstacle}.")
        return get_engine(self.description.engine), models
