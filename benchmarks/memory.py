"""Whether LoRA on a chat model of 8 billion weights fits a GPU of 80 GB: `python -m benchmarks.memory`.

The model has the shape of Qwen3-8B, and the batch is the largest that the preset `chat` allows. Its tensors
are on torch's meta device, which gives their true sizes and holds no numbers, so this needs no GPU.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import transformers
import yaml

from jhu_robust.engines.pretrained.jobs import MOST_TOKENS_OF_A_PARAGRAPH
from jhu_robust.engines.pretrained.lora import add_adapters
from jhu_robust.engines.sockeye.loss import smoothed_and_true

SHAPE = {"hidden_size": 4096, "intermediate_size": 12288, "num_attention_heads": 32, "head_dim": 128}
SHAPE |= {"num_key_value_heads": 8, "vocab_size": 151_936}
LAYERS = 36
TOKENS_READ_PER_TARGET_TOKEN = 4
"""A batch's padded prompts have at most three times `batch_tokens`, and its answers follow them."""


def network_of(layers: int, rank: int) -> Any:
    with torch.device("meta"):
        config = transformers.Qwen3Config(**SHAPE, num_hidden_layers=layers, tie_word_embeddings=False)
        network = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
        add_adapters(network, rank)
    return network.train()


def size_of(tensors: Iterable[torch.Tensor]) -> int:
    storages = {each.untyped_storage()._cdata: each.untyped_storage().nbytes() for each in tensors}
    return sum(storages.values())


def kept_for_gradients(network: Any, tokens: int, answered: int) -> int:
    """Gives the bytes, beside the weights, that a batch keeps for its backward pass."""
    kept: list[torch.Tensor] = []
    length = 2 * MOST_TOKENS_OF_A_PARAGRAPH
    ids = torch.zeros((tokens // length, length), dtype=torch.long, device="meta")
    mask = {"full_attention": None}
    with torch.autograd.graph.saved_tensors_hooks(kept.append, lambda _: kept[0]):
        states = network.model(ids, attention_mask=mask, use_cache=False).last_hidden_state.flatten(0, 1)
        predicted = network.lm_head(states[:answered]).float().log_softmax(-1)
        smoothed_and_true(predicted, ids.flatten()[:answered], 0.0)
    return size_of([*kept, *network.parameters()]) - size_of(network.parameters())


def main() -> None:
    preset = yaml.safe_load((Path(__file__).parents[1] / "hparams/training/chat.yaml").read_text())
    rank, answered = preset["lora_rank"], preset["batch_tokens"]
    tokens, whole = TOKENS_READ_PER_TARGET_TOKEN * answered, network_of(LAYERS, rank)
    one, two = (kept_for_gradients(network_of(layers, rank), tokens, answered) for layers in (1, 2))
    parts = {
        "frozen weights in bfloat16": size_of(each for each in whole.parameters() if not each.requires_grad),
        "adapters, their gradients and Adam's means": 4
        * size_of(each for each in whole.parameters() if each.requires_grad),
        "the input of each layer, which checkpointing keeps": LAYERS * tokens * SHAPE["hidden_size"] * 2,
        "one layer as it is computed again, and as much for its gradients": 2 * (two - one),
        "the output layer, and twice as much for its gradients": 3 * (2 * one - two),
    }
    print(f"{sum(each.numel() for each in whole.parameters()):,} weights, {tokens:,} tokens read")
    for name, size in (*parts.items(), ("in all", sum(parts.values()))):
        print(f"{size / 10**9:6.1f} GB  {name}")
    print(f"{LAYERS * (two - one) / 10**9:6.1f} GB  would be kept by the layers without checkpointing")


if __name__ == "__main__":
    main()
