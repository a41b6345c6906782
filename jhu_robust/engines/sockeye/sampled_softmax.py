"""An output layer for one batch, which leaves out most of the rare tokens (Jean et al. 2015).

In a small model with a large vocabulary, rare tokens cost most of an update, and hold almost no probability.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

# A token that the text has once in so many is always there. A rarer one is there less often, in proportion.
_ALWAYS_ONE_IN = 12_000
_LEAST_CHANCE = 0.03


class OutputLayer(NamedTuple):
    weight: Tensor
    bias: Tensor


def sampled_output(
    output_layer: Any, labels: Tensor, counts: NDArray[np.int64], random: np.random.Generator
) -> tuple[OutputLayer, Tensor]:
    """Gives the rows of the labels and of a sample of other tokens, and the labels as numbers of those rows.

    A drawn token stands for all like it that were not, so the softmax's sum is right on average.
    """
    chances = np.full(len(output_layer.bias), _LEAST_CHANCE)
    chances[: len(counts)] = np.clip(counts * _ALWAYS_ONE_IN / counts.sum(), _LEAST_CHANCE, 1)
    chances[labels.cpu().numpy()] = 1
    drawn = np.flatnonzero(random.random(len(chances)) < chances)
    rows = torch.from_numpy(drawn).to(labels.device)
    correction = torch.from_numpy(np.log(chances[drawn])).to(output_layer.bias)
    layer = OutputLayer(output_layer.weight.index_select(0, rows), output_layer.bias[rows] - correction)
    return layer, torch.searchsorted(rows, labels)
