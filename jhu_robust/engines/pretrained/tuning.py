"""One update of a pretrained model, in full or through LoRA, for our own training loop."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import TrainResult
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.pairs import PAD_ID, Pairs, Rows
from jhu_robust.engines.pretrained import weights
from jhu_robust.engines.pretrained.decoders import padded
from jhu_robust.engines.pretrained.jobs import TuneJob
from jhu_robust.engines.pretrained.loading import Loaded, load_network, working_precision
from jhu_robust.engines.pretrained.lora import add_adapters, merged
from jhu_robust.engines.sockeye.device import mixed_precision
from jhu_robust.engines.sockeye.learner import Replicas, TorchLearner
from jhu_robust.engines.sockeye.loss import smoothed_and_true
from jhu_robust.engines.streaming import RESERVED, TokenPair
from jhu_robust.engines.training_loop import Encoding, run_training
from jhu_robust.text.prompts.examples import Examples
from jhu_robust.text.prompts.messages import Request

_IGNORED = -100
_DROPOUTS = ("dropout", "dropout_rate")
_MOST_STATES_KEPT = 25_000_000
"""A batch's tokens times the layers times their width. Training keeps hundreds of bytes for each."""
_LAYER_DROPOUTS = ("encoder_layerdrop", "decoder_layerdrop")


def train(job: TuneJob, parent: Parent) -> TrainResult | None:
    loaded = Loaded(job.pretrained, parent)
    replicas = Replicas(job, parent)
    return run_training(
        job, parent, lambda *_: _Learner(job, loaded, replicas, parent), replicas, _encoding(job, loaded)
    )


def _encoding(job: TuneJob, loaded: Loaded) -> Encoding:
    """The loop's tokens are the model's ids, written out. The loop ends each side with a token of its own."""
    framing, shown = loaded.framing, job.pretrained.prompting.examples
    examples = shown and Examples(shown, stored_pairs(job.examples) if job.examples else ())
    size = max(loaded.config.get_text_config().vocab_size, len(framing.tokenizer))
    names = [*RESERVED, *map(str, range(size))]
    vocabulary = {name: number for number, name in enumerate(names)}

    def tokens(source: str, target: str) -> TokenPair:
        if not source.strip() or (framing.is_chat and not loaded.fits(source, target)):
            return [], []
        given = loaded.fitted(Request(source, examples=examples.for_text(source, target) if examples else ()))
        return list(map(str, given)), list(map(str, framing.target_ids(target)[:-1]))

    return Encoding(Vocabularies(vocabulary, vocabulary), tokens)


class _Learner(TorchLearner):
    def __init__(self, job: TuneJob, loaded: Loaded, replicas: Replicas, parent: Parent) -> None:
        self._job, self._framing = job, loaded.framing
        torch.manual_seed(job.training.seed)
        dropouts = dict.fromkeys(_DROPOUTS, job.training.dropout) | dict.fromkeys(_LAYER_DROPOUTS, 0.0)
        dropouts = {name: rate for name, rate in dropouts.items() if hasattr(loaded.config, name)}
        # Weights that are trained need float32, and so does a gradient that is not scaled.
        frozen = working_precision(loaded.config, replicas.device, job.training.cpu_bfloat16)
        precision = torch.bfloat16 if job.lora_rank and frozen == torch.bfloat16 else torch.float32
        self._network = load_network(job.pretrained.folder, False, precision, **dropouts)
        if job.lora_rank:
            add_adapters(self._network, job.lora_rank)
        if _recomputes_activations(loaded.config, job.training.batch_tokens):
            self._network.gradient_checkpointing_enable({"use_reentrant": False})
        self._network.to(replicas.device)
        trained = {name: each for name, each in self._network.named_parameters() if each.requires_grad}
        self._stored_names = list(trained) if job.lora_rank else weights.stored_names(self._network)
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
        """With LoRA, a checkpoint has only the adapters."""
        current = self._network.state_dict()
        weights.save({name: current[name] for name in self._stored_names}, path)

    def describe(self, folder: Path) -> None:
        """LoRA's products are added in, so that the result is an ordinary model."""
        original = self._job.pretrained.folder
        if not self._job.lora_rank:
            (folder / WEIGHTS).rename(folder / weights.FILE)
            weights.copy_all_but_weights(original, folder, torch.float32)
            return
        # The network in memory may have another precision than the checkpoint.
        start = load_network(original, allow_pickle=False, precision="auto")
        tensors, adapters = start.state_dict(), load_file(folder / WEIGHTS)
        frozen = {name: tensors[name] for name in weights.stored_names(start)}
        weights.write_model(merged(frozen, (1, adapters)), original, folder)
        (folder / WEIGHTS).unlink()

    def _predictions(self, data: Pairs, rows: Rows) -> tuple[Tensor, Tensor, list[int]]:
        """The log-probabilities and the label of each target token, and the number of each pair's tokens."""
        framing, device = self._framing, self._device
        sources, targets = (
            [
                [each - len(RESERVED) for each in row if each != PAD_ID][:-1]
                for row in side.padded(rows).tolist()
            ]
            for side in (data.source, data.target)
        )
        # A chat model writes on after its prompt, which is read but not learned.
        both = list(zip(sources if framing.is_chat else [framing.start] * len(rows), targets, strict=True))
        padding = framing.end if framing.tokenizer.pad_token_id is None else framing.tokenizer.pad_token_id
        read = padded([start + target for start, target in both], padding, device)["input_ids"]
        wanted = [[_IGNORED] * (len(start) - 1) + [*target, framing.end] for start, target in both]
        labels = padded(wanted, _IGNORED, device)["input_ids"]
        is_real = labels != _IGNORED
        # The output layer is the largest, so it is spared the padding and the prompt.
        hook = self._network.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][is_real]
        )
        # Padding stands after the text, where no token of a decoder sees it.
        inputs = (
            {"input_ids": read}
            if framing.is_chat
            else padded(sources, padding, device) | {"decoder_input_ids": read}
        )
        with hook, mixed_precision(device, self._settings.cpu_bfloat16):
            logits = self._network(**inputs, use_cache=False).logits
        return logits.float().log_softmax(-1), labels[is_real], [len(target) + 1 for target in targets]


def _recomputes_activations(config: Any, batch_tokens: int) -> bool:
    """Gradient checkpointing runs each layer twice, so it is used only where it saves gigabytes."""
    text = config.get_text_config()
    return not config.is_encoder_decoder and bool(
        batch_tokens * text.num_hidden_layers * text.hidden_size > _MOST_STATES_KEPT
    )
