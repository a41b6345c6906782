"""Applies a text stage to a stream of lines on several cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from jhu_robust.corpus.lines import in_chunks

ChunkFunction = Callable[[int, list[str]], list[str]]
"""Takes the chunk's number and its lines."""

CHUNK_LINES = 2000

_Result = TypeVar("_Result")

_function: Callable[..., Any]


def map_chunks(function: ChunkFunction, lines: Iterable[str], cores: int) -> Iterator[str]:
    """In order, with the same chunks for any number of cores, and only a few of them in memory."""
    chunks = enumerate(in_chunks(lines, CHUNK_LINES))
    # The first chunk is done here: it loads the models, which forked workers then inherit.
    for number, chunk in islice(chunks, 1 if cores > 1 else None):
        yield from function(number, chunk)
    second = list(islice(chunks, 1))
    if not second:
        return
    with forked_workers(function, cores) as submit:
        pending: deque[Future[list[str]]] = deque()
        for number, chunk in chain(second, chunks):
            pending.append(submit(number, chunk))
            if len(pending) > 2 * cores:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


@contextmanager
def forked_workers(function: Callable[..., _Result], count: int) -> Iterator[Callable[..., Future[_Result]]]:
    """Gives what submits a call of `function` to copies of this process.

    They end at once with the block, or with this process if it is killed, whatever they are doing.
    """
    watched, held = os.pipe()
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _adopt, (function, watched, held))
    try:
        yield partial(pool.submit, _apply)
    finally:
        os.close(held)
        os.close(watched)
        pool.shutdown()


def _adopt(function: Callable[..., Any], watched: int, held: int) -> None:
    global _function
    _function = function
    os.close(held)
    # Otherwise the collector would visit, and so copy, all that the parent has loaded.
    gc.freeze()
    # Ctrl-C reaches every process on a terminal. The parent decides what it ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_once_closed, args=(watched,), daemon=True).start()


def _end_once_closed(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(0)


def _apply(*arguments: Any) -> Any:
    return _function(*arguments)
