"""One update of Sockeye 1.18's model, with its initialisation, buckets and loss, and MXNet's Adam."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import mxnet as mx
import numpy as np
from numpy.typing import NDArray
from sockeye import constants, initializer

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import CorpusStatistics, TrainJob, TrainResult
from jhu_robust.engines.model_files import Vocabularies
from jhu_robust.engines.mxnet.network import (
    BUCKET_WIDTH,
    Network,
    Weights,
    choose_context,
    load,
    model_config,
    write_description,
    write_weights,
)
from jhu_robust.engines.pairs import Pairs, Rows
from jhu_robust.engines.settings import ModelSettings
from jhu_robust.engines.training_loop import Processes, run_training
from jhu_robust.engines.training_state import Arrays
from jhu_robust.errors import InputError

_SEEDS = 2**31
_NOT_ARCHITECTURE = {"embedding_init", "max_input"}


def train(job: TrainJob, parent: Parent) -> TrainResult | None:
    return run_training(job, parent, partial(_Learner, job, choose_context(parent)), Processes())


class _Learner:
    def __init__(
        self, job: TrainJob, context: Any, vocabularies: Vocabularies, statistics: CorpusStatistics
    ) -> None:
        self._settings = settings = job.training
        self._vocabularies = vocabularies
        config = model_config(job.model, vocabularies, statistics, settings.dropout, settings.label_smoothing)
        self._network = Network(config, context)
        mx.random.seed(settings.seed % _SEEDS)
        start = (
            _inherited(job.continue_from, job.model, vocabularies)
            if job.continue_from
            else self._network.fresh_weights(_initializer(job.model))
        )
        self._weights = {name: start[name].as_in_context(context) for name in self._network.shapes}
        self._moments = {name: (each.zeros_like(), each.zeros_like()) for name, each in self._weights.items()}
        for each in self._weights.values():
            each.attach_grad("add")

    @property
    def parameters(self) -> int:
        return sum(int(each.size) for each in self._weights.values())

    def plan_batches(self, data: Pairs, random: np.random.Generator) -> list[Rows]:
        return data.plan_buckets(self._settings.batch_tokens, BUCKET_WIDTH, random)

    def update(self, data: Pairs, batches: Sequence[Rows], number: int, seed: int, rate: float) -> float:
        mx.random.seed(seed % _SEEDS)
        total = sum(self._network.add_gradients(self._weights, data, rows) for rows in batches)
        scale = 1 / data.target_tokens(batches)
        if limit := self._settings.clip_norm:
            norm = mx.nd.add_n(*(each.grad.square().sum() for each in self._weights.values())).sqrt()
            scale = min(scale, limit / (float(norm.asscalar()) or 1))
        first, second = self._settings.adam_betas
        adam = mx.optimizer.Adam(rate, first, second, rescale_grad=scale, begin_num_update=number - 1)
        for index, (name, each) in enumerate(self._weights.items()):
            adam.update(index, each, each.grad, self._moments[name])
            each.grad[:] = 0
        return total

    def losses(self, data: Pairs) -> NDArray[np.float64]:
        return self._network.losses(self._weights, data, self._settings.batch_tokens)

    def state(self) -> Arrays:
        return {name: each.asnumpy() for name, each in self._arrays().items()}

    def restore(self, state: Arrays) -> None:
        for name, each in self._arrays().items():
            each[:] = state[name]

    def write_weights(self, path: Path) -> None:
        write_weights(self._weights, path)

    def describe(self, folder: Path) -> None:
        write_description(self._network, self._vocabularies, folder)

    def _arrays(self) -> Weights:
        return self._weights | {
            f"adam.{order}.{name}": moment
            for name, moments in self._moments.items()
            for order, moment in enumerate(moments, 1)
        }


def _initializer(settings: ModelSettings) -> Any:
    """Gives Sockeye's initialiser, with the default arguments of its command line."""
    return initializer.get_initializer(
        default_init_type=constants.INIT_XAVIER,
        default_init_scale=3.0,
        default_init_xavier_rand_type=constants.RAND_TYPE_UNIFORM,
        default_init_xavier_factor_type="avg",
        embed_init_type="normal" if settings.embedding_init == "normal" else constants.EMBED_INIT_DEFAULT,
        embed_init_sigma=settings.size**-0.5,
        rnn_init_type=constants.RNN_INIT_DEFAULT,
    )


def _inherited(folder: Path, settings: ModelSettings, vocabularies: Vocabularies) -> Weights:
    parent = load(folder, mx.cpu())
    if parent.vocabularies != vocabularies:
        raise InputError(f"Cannot continue from {folder}: it has a different vocabulary.")
    if parent.settings.model_dump(exclude=_NOT_ARCHITECTURE) != settings.model_dump(
        exclude=_NOT_ARCHITECTURE
    ):
        raise InputError(f"Cannot continue from {folder}: it has a different architecture.")
    return parent.weights
