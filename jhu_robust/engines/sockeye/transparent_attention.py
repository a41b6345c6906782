"""Transparent attention (Bapna et al. 2018), which Sockeye lacks.

Decoder layer j attends to  z_j = sum_i softmax(W_j)_i h_i,  where h_0 is the embeddings and h_i the output
of encoder layer i. Every encoder layer is so one step away from the loss, however deep the encoder is.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from jhu_robust.engines.model_files import write_mixtures
from jhu_robust.engines.sockeye.dropout import Dropout

_WEIGHTS = "transparent_attention"


def add_transparent_attention(network: Any) -> None:
    """W starts at zero, an even mixture. As a parameter of the model it is saved and averaged with them."""
    shape = len(network.decoder.layers), len(network.encoder.layers) + 1
    network.register_parameter(_WEIGHTS, torch.nn.Parameter(torch.zeros(shape)))


def is_transparent(network: Any) -> bool:
    return hasattr(network, _WEIGHTS)


def mix(network: Any, outputs: Sequence[Tensor], dropout: Dropout) -> Sequence[Tensor]:
    """One mixture for each decoder layer. Dropout falls on W, as in the paper."""
    stacked = torch.stack(list(outputs))
    shares = dropout(getattr(network, _WEIGHTS)).softmax(-1).to(stacked.dtype)
    return list(torch.tensordot(shares, stacked, 1))


def describe_mixtures(weights: Path) -> None:
    """Beside a file of weights that has any, for readers without torch."""
    stored = torch.load(weights, map_location="cpu", mmap=True)
    if _WEIGHTS in stored:
        write_mixtures(weights.parent, stored[_WEIGHTS].softmax(-1).tolist())
