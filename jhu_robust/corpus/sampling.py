"""Parts of a corpus: by line, or seeded samples that do not depend on its order."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from jhu_robust.corpus.settings import LineSettings, SampleSettings

_Item = TypeVar("_Item")


def sample(
    read: Callable[[], Iterable[tuple[str, str]]], settings: SampleSettings
) -> Iterator[tuple[str, str]]:
    """The pairs with the lowest hashes, in the corpus's order. Reads it twice, and holds only the sample."""

    def rank(pair: tuple[str, str]) -> int:
        return stable_hash(str(settings.seed), *pair)

    negated: list[int] = []
    lowest: set[int] = set()
    for value in map(rank, read()):
        if value not in lowest:
            lowest.add(value)
            heapq.heappush(negated, -value)
            if len(lowest) > settings.skip + settings.size:
                lowest.remove(-heapq.heappop(negated))
    chosen = set(sorted(lowest)[settings.skip :])
    for pair in read():
        if (value := rank(pair)) in chosen:
            chosen.remove(value)
            yield pair


def chosen_lines(pairs: Iterable[_Item], settings: LineSettings) -> Iterable[_Item]:
    return (pair for line, pair in enumerate(islice(pairs, settings.first), 1) if settings.keeps(line))


def stable_hash(*lines: str) -> int:
    """Gives 64 bits for a text or a pair. Python's `hash()` changes between runs, and so would a sample."""
    text = "\n".join(lines).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())
