"""Applies a text stage to a stream of lines on several cores."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice

from jhu_robust.corpus.lines import in_chunks

ChunkFunction = Callable[[int, list[str]], list[str]]
"""Takes the chunk's number and its lines."""

CHUNK_LINES = 2000

_function: ChunkFunction


def map_chunks(function: ChunkFunction, lines: Iterable[str], cores: int) -> Iterator[str]:
    """In order, with the same chunks for any number of cores, and only a few of them in memory."""
    chunks = enumerate(in_chunks(lines, CHUNK_LINES))
    # The first chunk is done here: it loads the models, which forked workers then inherit.
    for number, chunk in islice(chunks, 1 if cores > 1 else None):
        yield from function(number, chunk)
    second = list(islice(chunks, 1))
    if not second:
        return
    with ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _adopt, (function,)) as pool:
        pending: deque[Future[list[str]]] = deque()
        for number, chunk in chain(second, chunks):
            pending.append(pool.submit(_apply, number, chunk))
            if len(pending) > 2 * cores:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _adopt(function: ChunkFunction) -> None:
    global _function
    _function = function


def _apply(number: int, chunk: list[str]) -> list[str]:
    return _function(number, chunk)
