"""BERTScore's F1 (Zhang et al., 2020), without idf weights or rescaling, as its authors' library gives it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers

from jhu_robust.engines.batching import Shrinking, plan_batches
from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import JudgeJob, Judgement, Judgements
from jhu_robust.engines.pretrained.loading import load_config, load_tokenizer, load_weights
from jhu_robust.engines.sockeye.device import choose_device
from jhu_robust.errors import InputError

_BATCH_TOKENS = {"cpu": 1000, "cuda": 16000}
_MOST_TOKENS = 512


def bertscore(job: JudgeJob, parent: Parent) -> Judgements:
    device = choose_device(job.threads, parent)
    tokenizer, network = _load(job.model, job.layer, device)
    limit = min(tokenizer.model_max_length, _MOST_TOKENS)
    texts = list(dict.fromkeys(text for each in job.segments for text in (each.translation, each.reference)))
    stripped = [text.strip() for text in texts]
    ids = dict(zip(texts, tokenizer(stripped, truncation=True, max_length=limit).input_ids, strict=True))
    is_cut = {text: len(ids[text]) == limit < len(tokenizer.encode(text, verbose=False)) for text in texts}

    @torch.no_grad()
    def embed(batch: Sequence[str]) -> list[torch.Tensor]:
        padded = tokenizer.pad({"input_ids": [ids[text] for text in batch]}, return_tensors="pt").to(device)
        vectors = torch.nn.functional.normalize(network(**padded).last_hidden_state, dim=-1)
        return [own[: len(ids[text])] for text, own in zip(batch, vectors, strict=True)]

    batches = plan_batches(texts, lambda text: len(ids[text]), _BATCH_TOKENS[device.type])
    vectors = Shrinking(parent.warn, torch.cuda.empty_cache).by_item(embed, batches)
    return Judgements(
        [
            Judgement(_f1(vectors[translation], vectors[reference]), is_cut[translation] or is_cut[reference])
            for _, translation, reference in job.segments
        ]
    )


def _f1(translation: torch.Tensor, reference: torch.Tensor) -> float:
    """The tokens that open and close a text can be matched, but need no match of their own."""
    if min(len(translation), len(reference)) <= 2:
        return 0.0
    similarities = translation @ reference.T
    precision, recall = (similarities.amax(side)[1:-1].mean() for side in (1, 0))
    return float(2 * precision * recall / (precision + recall))


@cache
def _load(folder: Path, layer: int, device: torch.device) -> tuple[Any, Any]:
    """The layers above the one that is compared are left out."""
    config = load_config(folder)
    if config.is_encoder_decoder or layer > config.num_hidden_layers:
        raise InputError(
            f"BERTScore needs an encoder such as BERT with at least {layer} layers, and the model in "
            f"{folder} is not one. Change bertscore_model or bertscore_layer."
        )
    config.num_hidden_layers = layer
    tokenizer = load_tokenizer(folder, **{"add_prefix_space": True} if config.model_type == "roberta" else {})
    network = load_weights(transformers.AutoModel, folder, config, allow_pickle=True)
    return tokenizer, network.eval().to(device)
