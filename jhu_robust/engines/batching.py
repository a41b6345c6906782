"""Plans the batches of decoding and scoring, and runs them, in smaller parts if memory runs out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SIGNS = ("out of memory", "allocate memory", "Failed to allocate", "_STATUS_ALLOC_FAILED")
_BYTES_IN_A_NUMBER = 4
# The logits, their softmax and the ensemble's sum exist side by side.
_COPIES_OF_THE_LOGITS = 3
# An encoder layer's projections and feed-forward activations, in multiples of the model's size.
_ENCODER_ACTIVATIONS = 12
SHARE_OF_FREE_MEMORY = 0.5
"""The rest is for fragmentation, and for what the estimate leaves out."""


def plan_batches(
    items: Iterable[_Item],
    size: Callable[[_Item], int],
    budget: int,
    group: Callable[[_Item], int] = lambda _: 0,
) -> list[list[_Item]]:
    """Cuts the items into batches that stay within `budget` when each is padded to its largest item.

    Only items of one group share a batch. The highest group comes first, and in it the largest item. Items
    that are in that order already keep it.
    """
    ordered = sorted(items, key=lambda item: (group(item), size(item)), reverse=True)
    return [
        [largest, *islice(members, max(1, budget // size(largest)) - 1)]
        for _, members in groupby(ordered, group)
        for largest in members
    ]


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _SIGNS)


class DecoderSize(NamedTuple):
    layers: int
    size: int
    vocabulary: int


def decoding_bytes(models: Sequence[DecoderSize], beam: int, source_tokens: int, output_tokens: int) -> int:
    """Estimates the memory of one sentence's beam search. Each hypothesis has its own keys and values."""
    numbers = beam * _COPIES_OF_THE_LOGITS * max(model.vocabulary for model in models)
    for layers, size, _ in models:
        # A GPU gathers one layer's keys at each step, and multiplies them, which takes one layer more.
        numbers += beam * output_tokens * 2 * (layers + 1) * size
        numbers += source_tokens * (2 * layers + _ENCODER_ACTIVATIONS) * size
    return _BYTES_IN_A_NUMBER * numbers


class Shrinking:
    """Halves its batches whenever one runs out of memory, and says so the first time."""

    def __init__(self, warn: Callable[[str], None], release: Callable[[], None] = lambda: None) -> None:
        self._warn, self._release = warn, release
        self._parts = 1

    def attempt(self, most_parts: int, work: Callable[[int], _Result]) -> _Result:
        """`work` is told into how many parts to cut its batch, and must start afresh each time."""
        while True:
            try:
                return work(min(self._parts, most_parts))
            except (MemoryError, RuntimeError) as error:
                if not is_out_of_memory(error) or self._parts >= most_parts:
                    raise
            # Only here is the error gone, whose traceback held on to the batch's tensors.
            self._release()
            if self._parts == 1:
                self._warn("A batch did not fit in memory, so batches are now computed in smaller parts.")
            self._parts *= 2

    def map(self, compute: Callable[[Any], list[_Result]], batch: Any) -> list[_Result]:
        """`compute` gives a result for each item of a batch."""
        return self.attempt(
            len(batch), lambda parts: [each for part in cut(batch, parts) for each in compute(part)]
        )

    def results(
        self,
        compute: Callable[[list[_Item]], list[_Result]],
        batches: Sequence[list[_Item]],
        at_once: int = 1,
        report: Callable[[int, int, str], None] = lambda *_: None,
    ) -> Iterator[_Result]:
        """Gives the result of each item, in the order of the batches. `compute` runs in other threads."""
        done, total = 0, sum(map(len, batches))
        with ThreadPoolExecutor(at_once) as pool:
            for results in pool.map(partial(self.map, compute), batches):
                report(done := done + len(results), total, "sentences")
                yield from results

    def by_item(
        self, compute: Callable[[list[_Item]], list[_Result]], batches: Sequence[list[_Item]], **options: Any
    ) -> dict[_Item, _Result]:
        """Takes the options of `results`."""
        return dict(zip(chain(*batches), self.results(compute, batches, **options), strict=True))


def cut(batch: Any, parts: int) -> Iterator[Any]:
    size = max(1, -(-len(batch) // parts))
    return (batch[start : start + size] for start in range(0, len(batch), size))
