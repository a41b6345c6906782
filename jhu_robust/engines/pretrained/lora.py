"""Low-rank additions to a model's matrices: training only those, and adding them in afterwards."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

_FIRST, _SECOND = ".lora_A.default.weight", ".lora_B.default.weight"
_SCALE = 2


def add_adapters(network: Any, rank: int) -> None:
    """Adds one to every matrix of the attention and feed-forward layers. All other weights are frozen."""
    import peft

    settings = peft.LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules="all-linear")
    peft.inject_adapter_in_model(settings, network)
    for each in network.parameters():
        if each.requires_grad:
            # Half precision would round their small updates away.
            each.data = each.data.float()


def are_adapters(tensors: Mapping[str, Tensor]) -> bool:
    return all(name.endswith((_FIRST, _SECOND)) for name in tensors)


def merged(weights: Mapping[str, Tensor], *added: tuple[float, Mapping[str, Tensor]]) -> dict[str, Tensor]:
    """Adds a share of each set of adapters to the weights, which keep their precision."""
    result = dict(weights)
    for layer in (name.removesuffix(_FIRST) for name in added[0][1] if name.endswith(_FIRST)):
        weight = weights[f"{layer}.weight"]
        change = sum(_SCALE * share * own[layer + _SECOND] @ own[layer + _FIRST] for share, own in added)
        assert isinstance(change, Tensor)
        # GPT-2 keeps its matrices transposed, in layers with these names.
        is_transposed = layer.endswith((".c_attn", ".c_proj", ".c_fc")) and weight.shape == change.T.shape
        result[f"{layer}.weight"] = (weight.float() + (change.T if is_transposed else change)).to(
            weight.dtype
        )
    return result
