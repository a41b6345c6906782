"""The child process, in MXNet's environment: `launch.py jhu_robust.engines.mxnet.worker [ACTION]`.

The actions that only make a model from the weights of others are here.
"""

from pathlib import Path

import mxnet as mx
from sockeye import utils

from jhu_robust.engines.child import Parent, serve
from jhu_robust.engines.jobs import AdoptJob, AverageJob, InterpolateJob
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies, checkpoints_of, copy_all_but_weights
from jhu_robust.engines.mxnet import decoding, training
from jhu_robust.engines.mxnet.network import (
    Network,
    Weights,
    load,
    model_config,
    read_weights,
    require_fit,
    write_description,
    write_weights,
)
from jhu_robust.errors import InputError

_SHARED_EMBEDDING = "source_target_embed_weight"


def average(job: AverageJob, parent: Parent) -> None:
    loaded = list(map(read_weights, checkpoints_of(job)))
    means = {name: utils.average_arrays([each[name] for each in loaded]) for name in loaded[0]}
    _write(means, job.snapshot / "model", job.output)


def interpolate(job: InterpolateJob, parent: Parent) -> None:
    start, end = (load(model, mx.cpu()) for model in (job.start, job.end))
    if start.network.shapes != end.network.shapes:
        raise InputError(f"{job.start} and {job.end} cannot be interpolated: their shapes differ.")
    between = {name: each + job.share * (end.weights[name] - each) for name, each in start.weights.items()}
    _write(between, job.end, job.output)


def adopt(job: AdoptJob, parent: Parent) -> None:
    vocabularies = Vocabularies.read(job.vocabularies)
    network = Network(model_config(job.model, vocabularies, job.statistics), mx.cpu())
    weights = {name: each.astype("float32") for name, each in read_weights(job.weights).items()}
    if job.model.tying != "all" and _SHARED_EMBEDDING in weights:
        weights["source_embed_weight"] = weights["target_embed_weight"] = weights.pop(_SHARED_EMBEDDING)
    require_fit(weights, network, job.weights)
    write_description(network, vocabularies, job.output)
    write_weights(weights, job.output / WEIGHTS)


def _write(weights: Weights, like: Path, output: Path) -> None:
    copy_all_but_weights(like, output)
    write_weights(weights, output / WEIGHTS)


if __name__ == "__main__":
    serve(training.train, adopt, average, interpolate, decoding.translate, decoding.score)
