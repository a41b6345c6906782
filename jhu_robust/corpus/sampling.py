"""Seeded samples that do not depend on a corpus's order, in memory that grows with the sample alone."""

import hashlib
import heapq
from collections.abc import Callable, Iterable, Iterator

from jhu_robust.corpus.settings import SampleSettings


def sample(
    read: Callable[[], Iterable[tuple[str, str]]], settings: SampleSettings
) -> Iterator[tuple[str, str]]:
    """The pairs with the lowest hashes, in the corpus's order. Reads the corpus twice."""

    def rank(pair: tuple[str, str]) -> int:
        text = "\n".join([str(settings.seed), *pair])
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())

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
