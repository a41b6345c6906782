"""One update of a pretrained encoder-decoder, in full or through LoRA, for our own training loop."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import TrainResult
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.pairs import PAD_ID, Pairs, Rows
from jhu_robust.engines.pretrained import weights
from jhu_robust.engines.pretrained.decoders import padded
from jhu_robust.engines.pretrained.jobs import TuneJob
from jhu_robust.engines.pretrained.loading import Loaded, load_network
from jhu_robust.engines.sockeye.device import mixed_precision
from jhu_robust.engines.sockeye.learner import Replicas, TorchLearner
from jhu_robust.engines.sockeye.loss import smoothed_and_true
from jhu_robust.engines.streaming import RESERVED, TokenPair
from jhu_robust.engines.training_loop import Encoding, run_training
from jhu_robust.errors import InputError

_IGNORED = -100
_DROPOUTS = ("dropout", "dropout_rate")
_LAYER_DROPOUTS = ("encoder_layerdrop", "decoder_layerdrop")


def train(job: TuneJob, parent: Parent) -> TrainResult | None:
    loaded = Loaded(job.pretrained, parent)
    if loaded.framing.is_chat:
        raise InputError("Only an encoder-decoder can be trained further, and this is a chat model.")
    replicas = Replicas(job, parent)
    return run_training(
        job, parent, lambda *_: _Learner(job, loaded, replicas, parent), replicas, _encoding(loaded)
    )


def _encoding(loaded: Loaded) -> Encoding:
    """The loop's tokens are the model's ids, written out. The loop ends each side with a token of its own."""
    framing = loaded.framing
    names = [*RESERVED, *map(str, range(max(loaded.config.vocab_size, len(framing.tokenizer))))]
    vocabulary = {name: number for number, name in enumerate(names)}

    def tokens(source: str, target: str) -> TokenPair:
        given = framing.source_ids(source) if source.strip() else []
        return list(map(str, given)), list(map(str, framing.target_ids(target)[:-1]))

    return Encoding(Vocabularies(vocabulary, vocabulary), tokens)


class _Learner(TorchLearner):
    def __init__(self, job: TuneJob, loaded: Loaded, replicas: Replicas, parent: Parent) -> None:
        self._job, self._framing = job, loaded.framing
        torch.manual_seed(job.training.seed)
        dropouts = dict.fromkeys(_DROPOUTS, job.training.dropout) | dict.fromkeys(_LAYER_DROPOUTS, 0.0)
        dropouts = {name: rate for name, rate in dropouts.items() if hasattr(loaded.config, name)}
        self._network = load_network(job.pretrained.folder, allow_pickle=False, **dropouts)
        self._names = weights.stored_names(self._network)
        if job.lora_rank:
            _add_lora(self._network, job.lora_rank)
        self._network.to(replicas.device)
        trained = {name: each for name, each in self._network.named_parameters() if each.requires_grad}
        super().__init__(trained, job.training, replicas, parent)

    def plan_batches(self, data: Pairs, random: np.random.Generator) -> list[Rows]:
        # Here padding costs in every layer, so a batch has pairs of one length.
        return data.plan_buckets(self._settings.batch_tokens, 6, random)

    def _training_losses(
        self, data: Pairs, batches: Sequence[Rows], seed: int
    ) -> Iterator[tuple[Tensor, Tensor]]:
        self._network.train()
        torch.manual_seed(seed)
        for rows in batches:
            predicted, labels, _ = self._predictions(data, rows)
            yield smoothed_and_true(predicted, labels, self._settings.label_smoothing)

    def _amend_gradients(self) -> None:
        for each in self._trained:
            # A mixture of experts does not use them all in every batch.
            each.grad = torch.zeros_like(each) if each.grad is None else each.grad
        embeddings = self._network.get_output_embeddings().weight
        if self._network.config.model_type == "marian" and embeddings.requires_grad:
            # Marian's decoder starts from a row of zeros, and CTranslate2 relies on that.
            embeddings.grad[self._framing.start[0]] = 0

    @torch.no_grad()
    def _sentence_losses(self, data: Pairs, rows: Rows) -> list[float]:
        self._network.eval()
        predicted, labels, lengths = self._predictions(data, rows)
        by_token = functional.nll_loss(predicted, labels, reduction="none")
        return [each.sum().item() for each in by_token.split(lengths)]

    @torch.no_grad()
    def write_weights(self, path: Path) -> None:
        """LoRA's products are added in, so that every checkpoint is an ordinary model."""
        current = {name.replace(".base_layer", ""): each for name, each in self._network.state_dict().items()}
        for name, module in self._network.named_modules():
            if hasattr(module, "get_delta_weight"):
                current[f"{name}.weight"] = current[f"{name}.weight"] + module.get_delta_weight("default")
        weights.save({name: current[name] for name in self._names}, path)

    def describe(self, folder: Path) -> None:
        (folder / WEIGHTS).rename(folder / weights.FILE)
        weights.copy_all_but_weights(self._job.pretrained.folder, folder)

    def _predictions(self, data: Pairs, rows: Rows) -> tuple[Tensor, Tensor, list[int]]:
        """The log-probabilities and the label of each target token, and the number of each pair's tokens."""
        start, end = self._framing.start, self._framing.tokenizer.eos_token_id
        sources, targets = (
            [
                [each - len(RESERVED) for each in row if each != PAD_ID][:-1]
                for row in side.padded(rows).tolist()
            ]
            for side in (data.source, data.target)
        )
        padding = self._framing.tokenizer.pad_token_id
        read = padded([start + target for target in targets], padding, self._device)["input_ids"]
        given = [_IGNORED] * (len(start) - 1)
        labels = padded([[*given, *target, end] for target in targets], _IGNORED, self._device)["input_ids"]
        is_real = labels != _IGNORED
        # The output layer is the largest, so it is spared the padding.
        hook = self._network.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][is_real]
        )
        with hook, mixed_precision(self._device, self._settings.cpu_bfloat16):
            inputs = padded(sources, padding, self._device)
            logits = self._network(**inputs, decoder_input_ids=read, use_cache=False).logits
        return logits.float().log_softmax(-1), labels[is_real], [len(target) + 1 for target in targets]


def _add_lora(network: Any, rank: int) -> None:
    """To every matrix of the attention and feed-forward layers. All other weights are frozen."""
    import peft

    peft.inject_adapter_in_model(
        peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear"), network
    )
