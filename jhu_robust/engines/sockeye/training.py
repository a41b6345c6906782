"""One update of Sockeye 3's model."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import CorpusStatistics, TrainJob, TrainResult
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.pairs import Pairs, Rows
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.decoding import sentence_losses
from jhu_robust.engines.sockeye.device import mixed_precision
from jhu_robust.engines.sockeye.dropout import Dropout
from jhu_robust.engines.sockeye.forward import Batch, decoder_states
from jhu_robust.engines.sockeye.head_start import give_head_start, learn_from_counts
from jhu_robust.engines.sockeye.learner import Replicas, TorchLearner
from jhu_robust.engines.sockeye.loss import loss_by_autograd, loss_in_blocks
from jhu_robust.engines.sockeye.sampled_softmax import sampled_output
from jhu_robust.engines.sockeye.transparent_attention import describe_mixtures
from jhu_robust.engines.training_loop import run_training


def train(job: TrainJob, parent: Parent) -> TrainResult | None:
    replicas = Replicas(job, parent)
    return run_training(job, parent, partial(_Learner, job, replicas, parent), replicas)


class _Learner(TorchLearner):
    def __init__(
        self,
        job: TrainJob,
        replicas: Replicas,
        parent: Parent,
        vocabularies: Vocabularies,
        statistics: CorpusStatistics,
    ) -> None:
        self._vocabularies = vocabularies
        torch.manual_seed(job.training.seed)
        self._network = model_folder.new_model(job.model, job.training.dropout, vocabularies, statistics)
        self._has_head_start = job.model.head_start and not job.continue_from
        if job.continue_from:
            model_folder.inherit_weights(self._network, vocabularies, job.continue_from)
        elif self._has_head_start:
            give_head_start(self._network)
        self._network.to(replicas.device)
        super().__init__(dict(self._network.named_parameters()), job.training, replicas, parent)

    def plan_batches(self, data: Pairs, random: np.random.Generator) -> list[Rows]:
        return data.plan_batches(self._settings.batch_tokens, random)

    def update(self, data: Pairs, batches: Sequence[Rows], number: int, seed: int, rate: float) -> float:
        if self._has_head_start and number == 1:
            learn_from_counts(self._network, self._vocabularies, data)
        return super().update(data, batches, number, seed, rate)

    def _training_losses(
        self, data: Pairs, batches: Sequence[Rows], seed: int
    ) -> Iterator[tuple[Tensor, Tensor]]:
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)
        dropout = Dropout(self._settings.dropout, seed)
        loss_function = loss_in_blocks if self._device.type == "cpu" else loss_by_autograd
        random = np.random.default_rng(seed)
        for rows in batches:
            batch = Batch.of(data, rows, self._device)
            output, labels = self._network.output_layer, batch.real_labels
            if self._settings.sampled_softmax:
                output, labels = sampled_output(output, labels, data.target_counts, random)
            with mixed_precision(self._device, self._settings.cpu_bfloat16):
                states = decoder_states(self._network, batch, dropout)
                losses = loss_function(output, states, labels, self._settings.label_smoothing)
            yield losses

    def _sentence_losses(self, data: Pairs, rows: Rows) -> list[float]:
        return sentence_losses(self._network, self._device, data, rows)

    def write_weights(self, path: Path) -> None:
        model_folder.save_weights(self._network, path)

    def describe(self, folder: Path) -> None:
        model_folder.save_description(self._network, self._vocabularies, folder)
        describe_mixtures(folder / WEIGHTS)
