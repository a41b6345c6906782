"""Batches that fit a device: their size by its free memory, and smaller ones where that was too hopeful."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

_Result = TypeVar("_Result")

_SIGNS = ("out of memory", "allocate memory", "Failed to allocate", "_STATUS_ALLOC_FAILED")
_BYTES_IN_A_NUMBER = 4
# The logits, their softmax and the ensemble's sum exist side by side.
_COPIES_OF_THE_LOGITS = 3
# An encoder layer's projections and feed-forward activations, in multiples of the model's size.
_ENCODER_ACTIVATIONS = 12
SHARE_OF_FREE_MEMORY = 0.5
"""The rest is for fragmentation, and for what the estimate leaves out."""


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _SIGNS)


class DecoderSize(NamedTuple):
    layers: int
    size: int
    vocabulary: int


def decoding_bytes(models: Sequence[DecoderSize], beam: int, source_tokens: int, output_tokens: int) -> int:
    """What one sentence takes in a beam search. Each model keeps keys and values for every hypothesis."""
    numbers = beam * _COPIES_OF_THE_LOGITS * max(model.vocabulary for model in models)
    for layers, size, _ in models:
        # One layer's keys and values are copied at each step, so they count twice.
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


def cut(batch: Any, parts: int) -> Iterator[Any]:
    size = max(1, -(-len(batch) // parts))
    return (batch[start : start + size] for start in range(0, len(batch), size))
