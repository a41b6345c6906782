"""Subword regularisation (Kudo 2018): draws a segmentation x with probability proportional to P(x)^alpha.

SentencePiece has such a sampler, but salts its seed in each process, so a training could not be resumed.
"""

import math
import random
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate

from jhu_robust.text.markers import BYTE_TOKENS, SPACE

_WORD = re.compile(f"{SPACE}[^{SPACE}]*")
_CACHED_WORDS = 50_000

_Choices = tuple[list[int], list[float]]
"""Where a piece that ends at some position can start, and the cumulative weights of those starts."""


class UnigramSampler:
    def __init__(self, log_probabilities: Mapping[str, float], alpha: float) -> None:
        self._weights = {piece: alpha * value for piece, value in log_probabilities.items()}
        self._unknown_weight = min(self._weights.values()) - 10 * alpha
        self._longest = max(map(len, self._weights))
        self._lattice = lru_cache(_CACHED_WORDS)(self._filter_forward)

    def sample(self, text: str, draw: random.Random) -> list[str]:
        """No piece spans two words, so each word is drawn alone, from its end to its start."""
        tokens: list[str] = []
        for word in _WORD.findall(SPACE + text.replace(" ", SPACE) if text else ""):
            lattice, end, position = self._lattice(word), len(word), len(tokens)
            while end:
                starts, weights = lattice[end - 1]
                start = draw.choices(starts, cum_weights=weights)[0] if len(starts) > 1 else starts[0]
                piece, end = word[start:end], start
                known = piece in self._weights
                tokens[position:position] = [piece] if known else [BYTE_TOKENS[b] for b in piece.encode()]
        return tokens

    def _filter_forward(self, word: str) -> list[_Choices]:
        lattice, totals = [], [0.0]
        for end in range(1, len(word) + 1):
            paths = {end - 1: totals[-1] + self._unknown_weight}
            for start in range(max(0, end - self._longest), end):
                if (weight := self._weights.get(word[start:end])) is not None:
                    paths[start] = totals[start] + weight
            highest = max(paths.values())
            weights = list(accumulate(math.exp(path - highest) for path in paths.values()))
            lattice.append((list(paths), weights))
            totals.append(highest + math.log(weights[-1]))
        return lattice
