"""Makes a training's text part by part, in other processes, while the trainer works on the part before."""

import random
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jhu_robust.corpus.stored import SIDES, store_pairs
from jhu_robust.engines.engine import TrainingData
from jhu_robust.engines.jobs import EpochParts, Part, TextFile, TokenFiles
from jhu_robust.engines.settings import TrainingSettings
from jhu_robust.errors import EngineError, InputError
from jhu_robust.files import remove
from jhu_robust.text.parallel import forked_workers
from jhu_robust.workflow import Context

if TYPE_CHECKING:
    from jhu_robust.training.shuffling import Row, Shuffled

# These decide where the parts of an epoch end, and so what a stored training resumes with.
_BYTES_PER_TOKEN = 4
_FEWEST_PAIRS, _FEWEST_UPDATES = 500, 3
_GROWTH = 32
_HEAD_START_TOKENS = 60_000
"""A head start counts the first part. More text would help it a little, but the trainer would wait for it."""

Lines = list[tuple[str, str]]


def token_files(corpus: Path) -> TokenFiles:
    return TokenFiles(*(corpus / side for side in SIDES))


def as_token_files(lines: Lines, folder: Path) -> TokenFiles:
    folder.mkdir()
    store_pairs(folder, lines)
    return token_files(folder)


class Maker(NamedTuple):
    """How some rows of the corpora become a file for the trainer."""

    lines: Callable[[list["Row"], random.Random], Lines]
    workers: int
    chunk_pairs: int
    """A worker takes so many pairs at a time."""
    store: Callable[[Lines, Path], TextFile] = as_token_files


class Feed:
    """A chunk's text depends only on the seed and its place, so neither the cores nor a resume change it."""

    def __init__(
        self,
        text: "Shuffled",
        maker: Maker,
        training: TrainingSettings,
        context: Context,
        has_head_start: bool = False,
    ) -> None:
        if not text.pairs:
            raise InputError("There is no training pair to use: the corpora are empty.")
        self._text, self._maker, self._seed, self._context = text, maker, training.seed, context
        self.parts = None if text.keeps_its_order else _parts(text, training, has_head_start)
        """Without them, all epochs have the same text, which is made once."""
        self._given: Part | None = None
        self._ordered: dict[Part, Future[TextFile]] = {}
        """The chunks that the workers have been asked for."""

    @contextmanager
    def running(self) -> Iterator[TrainingData]:
        """Gives what an engine asks for the parts, which it must do in their order."""
        with forked_workers(self._write, self._maker.workers) as self._submit:
            if parts := self.parts:
                yield lambda part: self._files(part, parts.after(part))
                return
            files = self._files(Part(0, 0, self._text.pairs), None)
        yield lambda _: files

    def _files(self, part: Part, following: Part | None) -> list[TextFile]:
        """Gives the text of `part`, deletes that of the part before, and starts on the following one."""
        chunks = self._chunks(part)
        for chunk in self._chunks(self._given):
            remove(self._path(chunk))
        try:
            files = [] if self._given else self._first_files(chunks)
            self._order(self._chunks(following))
            files += [self._ordered.pop(chunk).result() for chunk in chunks[len(files) :]]
        except BrokenExecutor:
            raise EngineError(
                "A process that prepared the training text was killed, which most often means that memory "
                "ran out. Lower resources.threads, and run again."
            ) from None
        self._given = part
        return files

    def _first_files(self, chunks: list[Part]) -> list[TextFile]:
        """The trainer has nothing to do yet, so this progress is what the user waits for."""
        files: list[TextFile] = []
        start, total = chunks[0].start, chunks[-1].end - chunks[0].start
        for chunk in chunks:
            self._context.report(chunk.start - start, total, "pairs", "preparing text")
            if files:
                files.append(self._ordered.pop(chunk).result())
            else:
                # The first chunk is done here: it loads the models, which the forked workers then inherit.
                files.append(self._write(chunk))
                self._order(chunks[1:])
        self._context.report(total, total, "pairs", "starting the model")
        return files

    def _order(self, chunks: list[Part]) -> None:
        self._ordered |= {chunk: self._submit(chunk) for chunk in chunks}

    def _chunks(self, part: Part | None) -> list[Part]:
        if not part:
            return []
        size = self._maker.chunk_pairs
        return [Part(part.epoch, at, min(at + size, part.end)) for at in range(part.start, part.end, size)]

    def _write(self, chunk: Part) -> TextFile:
        draw = random.Random(f"{self._seed} {chunk.epoch} {chunk.start}")
        return self._maker.store(self._maker.lines(self._text.rows(chunk), draw), self._path(chunk))

    def _path(self, chunk: Part) -> Path:
        return self._context.scratch / f"text-{chunk.epoch}-{chunk.start}"


def _parts(text: "Shuffled", training: TrainingSettings, has_head_start: bool) -> EpochParts:
    """The largest part lasts about a hundred updates, so that a resume has little to make again."""
    tokens_per_pair = 1 + text.target_bytes / text.pairs / _BYTES_PER_TOKEN
    tokens = _FEWEST_UPDATES * training.batch_tokens * training.accumulate
    smallest = max(_FEWEST_PAIRS, round(tokens / tokens_per_pair))
    largest = _GROWTH * smallest
    first = min(round(_HEAD_START_TOKENS / tokens_per_pair), largest) if has_head_start else 0
    extra = max(0, first - smallest)
    return EpochParts(pairs=text.pairs, smallest=smallest, largest=largest, extra_at_first=extra)
