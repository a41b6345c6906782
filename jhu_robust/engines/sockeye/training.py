"""One update of Sockeye 3's model."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from jhu_robust.engines.batching import Shrinking, cut
from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import CorpusStatistics, TrainJob, TrainResult
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.pairs import Pairs, Rows
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.decoding import sentence_losses
from jhu_robust.engines.sockeye.device import choose_device, mixed_precision
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import Batch, decoder_states
from jhu_robust.engines.sockeye.learner import Replicas, Resumable
from jhu_robust.engines.sockeye.loss import loss_by_autograd, loss_in_blocks
from jhu_robust.engines.sockeye.optimizers import Adam, Muon
from jhu_robust.engines.sockeye.transparent_attention import describe_mixtures
from jhu_robust.engines.training_loop import run_training


def train(job: TrainJob, parent: Parent) -> TrainResult | None:
    device = choose_device(job.threads, parent, job.devices)
    replicas = Replicas(job.devices, device)
    return run_training(job, parent, partial(_Learner, job, device, replicas, parent), replicas)


class _Learner(Resumable):
    def __init__(
        self,
        job: TrainJob,
        device: torch.device,
        replicas: Replicas,
        parent: Parent,
        vocabularies: Vocabularies,
        statistics: CorpusStatistics,
    ) -> None:
        self._settings, self._device, self._replicas = job.training, device, replicas
        self._vocabularies = vocabularies
        self._shrinking = Shrinking(parent.warn, torch.cuda.empty_cache)
        torch.manual_seed(job.training.seed)
        self._network = model_folder.new_model(job.model, job.training.dropout, vocabularies, statistics)
        if job.continue_from:
            model_folder.inherit_weights(self._network, vocabularies, job.continue_from)
        self._network.to(device)
        weights = dict(self._network.named_parameters())
        is_muon = job.training.optimizer == "muon"
        self._optimizer = Muon(weights, job.training) if is_muon else Adam(weights.values(), job.training)
        super().__init__(weights, self._optimizer)

    @property
    def parameters(self) -> int:
        return sum(each.numel() for each in self._network.parameters() if each.requires_grad)

    def plan_batches(self, data: Pairs, random: np.random.Generator) -> list[Rows]:
        return data.plan_batches(self._settings.batch_tokens, random)

    def update(self, data: Pairs, batches: Sequence[Rows], number: int, seed: int, rate: float) -> float:
        share, tokens = self._replicas.own_share(batches), data.target_tokens(batches)

        def gradients(parts: int) -> torch.Tensor:
            smaller = [part for rows in share for part in cut(rows, parts)]
            return self._add_gradients(data, smaller, tokens, seed)

        total = self._shrinking.attempt(max(map(len, share), default=1), gradients)
        self._replicas.add_up(self._network.parameters(), total)
        # This reaches only Muon's products of matrices. The weights and the momenta stay in float32.
        with mixed_precision(self._device, self._settings.cpu_bfloat16):
            self._optimizer.step(rate)
        return total.item()

    def _add_gradients(self, data: Pairs, batches: Sequence[Rows], tokens: int, seed: int) -> torch.Tensor:
        """Each loss is divided by the whole update's tokens, so smaller parts give the same update."""
        self._optimizer.forget_gradients()
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)
        dropout = Dropout(self._settings.dropout, seed)
        loss_function = loss_in_blocks if self._device.type == "cpu" else loss_by_autograd
        total = torch.zeros((), device=self._device)
        for rows in batches:
            batch = Batch.of(data, rows, self._device)
            with mixed_precision(self._device, self._settings.cpu_bfloat16):
                states = decoder_states(self._network, batch, dropout)
                smoothed, true = loss_function(
                    self._network.output_layer, states, batch.real_labels, self._settings.label_smoothing
                )
            (smoothed / tokens).backward()
            total += true
        return total

    def losses(self, data: Pairs) -> NDArray[np.float64]:
        return sentence_losses(
            self._network, data, self._device, self._settings.batch_tokens, self._shrinking
        )

    def write_weights(self, path: Path) -> None:
        model_folder.save_weights(self._network, path)

    def describe(self, folder: Path) -> None:
        model_folder.save_description(self._network, self._vocabularies, folder)
        describe_mixtures(folder / WEIGHTS)
