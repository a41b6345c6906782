"""Which sentences CTranslate2 decodes together."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from jhu_robust.engines.streaming import Tokens, batches

BATCH_TOKENS = {"cpu": 4000, "cuda": 40000}
"""Source tokens times the beam."""


def plan_batches(sentences: Sequence[Tokens], device: str, beam: int) -> Iterator[Sequence[Tokens]]:
    """The sentences come longest first, and stay in that order.

    A batch has one limit on output length. On a CPU only sentences of one length share a batch, which gives
    each its own limit. Batches that small would leave a GPU idle, so there lengths differ up to twofold.
    """

    def group(tokens: Tokens) -> int:
        return len(tokens) if device == "cpu" else len(tokens).bit_length()

    for _, similar in groupby(sentences, group):
        yield from batches(list(similar), len, BATCH_TOKENS[device] // beam)
