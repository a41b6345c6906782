"""Label-smoothed cross-entropy over the vocabulary, which for a small model is a third of all work."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# A block's logits stay in the processor's cache between the passes over them.
_BLOCK_ROWS = 256


def token_losses(output_layer: Any, states: Tensor, labels: Tensor) -> Tensor:
    """The true negative log-probability of each label."""
    return torch.cat(
        [
            functional.cross_entropy(output_layer(rows).float(), wanted, reduction="none")
            for rows, wanted in zip(states.split(_BLOCK_ROWS), labels.split(_BLOCK_ROWS), strict=True)
        ]
    )


def loss_by_autograd(
    output_layer: Any, states: Tensor, labels: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    logits = functional.linear(states, output_layer.weight, output_layer.bias)
    return smoothed_and_true(logits.float().log_softmax(-1), labels, smoothing)


def smoothed_and_true(log_probabilities: Tensor, labels: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    """Gives the summed smoothed loss, to differentiate, and the summed true one, to report."""
    true = functional.nll_loss(log_probabilities, labels, reduction="sum")
    uniform = -log_probabilities.mean(-1).sum() if smoothing else 0
    return (1 - smoothing) * true + smoothing * uniform, true.detach()


def loss_in_blocks(
    output_layer: Any, states: Tensor, labels: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    """Gives the gradients of `loss_by_autograd` without ever holding all logits. For the CPU."""
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else states.dtype
    weight, bias = output_layer.weight, output_layer.bias
    true: Tensor = _BlockLoss.apply(states, weight, bias, labels, smoothing, dtype)  # type: ignore[no-untyped-call]
    return true, true.detach()


class _BlockLoss(torch.autograd.Function):
    """Its value is the true loss and its gradient that of the smoothed one: softmax minus the target.

    Each block is multiplied in `dtype`, and the blocks are added up in float32.
    """

    @staticmethod
    @torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.float32)  # type: ignore[untyped-decorator]
    def forward(
        context: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor,
        labels: Tensor,
        smoothing: float,
        dtype: torch.dtype,
    ) -> Tensor:
        # The uniform part of the target is the same in every row, so it is subtracted once, up front.
        uniform = smoothing / len(weight)
        by_states = (weight.sum(0) * -uniform).expand_as(states).contiguous()
        by_weight = (states.sum(0) * -uniform).expand_as(weight).contiguous()
        by_bias = torch.full_like(bias, -uniform * len(states))
        true = states.new_zeros(())
        states, weight, bias = states.to(dtype), weight.to(dtype), bias.to(dtype)
        for start in range(0, len(states), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            errors = torch.addmm(bias, states[block], weight.t()).softmax(-1)
            wanted = errors.gather(1, labels[block, None])
            true -= wanted.float().clamp(min=torch.finfo(dtype).tiny).log().sum()
            errors.scatter_(1, labels[block, None], wanted - (1 - smoothing))
            _add_product(by_states[block], errors, weight)
            _add_product(by_weight, errors.t(), states[block])
            by_bias += errors.sum(0)
        context.gradients = (by_states, by_weight, by_bias)
        return true

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return (*(gradient.mul_(outer[0]) for gradient in context.gradients), None, None, None)


def _add_product(total: Tensor, left: Tensor, right: Tensor) -> None:
    if total.dtype == left.dtype:
        total.addmm_(left, right)
    else:
        total += left @ right
