"""Models made from the weights of others: means, interpolations, and those that stock Sockeye has trained."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import torch
from sockeye.average import average as average_weights

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import AdoptJob, AverageJob, InterpolateJob
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies, checkpoints_of, copy_all_but_weights
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.engines.sockeye.transparent_attention import describe_mixtures
from jhu_robust.errors import InputError


def average(job: AverageJob, parent: Parent) -> None:
    _write(average_weights(list(map(str, checkpoints_of(job)))), job.snapshot / "model", job.output)


def interpolate(job: InterpolateJob, parent: Parent) -> None:
    start, end = (torch.load(model / WEIGHTS, map_location="cpu") for model in (job.start, job.end))
    if {name: each.shape for name, each in start.items()} != {name: each.shape for name, each in end.items()}:
        raise InputError(f"{job.start} and {job.end} cannot be interpolated: their shapes differ.")
    _write({name: start[name].lerp(end[name], job.share) for name in start}, job.end, job.output)


def _write(weights: Mapping[str, torch.Tensor], like: Path, output: Path) -> None:
    copy_all_but_weights(like, output)
    with (output / WEIGHTS).open("wb") as stream:
        torch.save(weights, stream)
    describe_mixtures(output / WEIGHTS)


def adopt(job: AdoptJob, parent: Parent) -> None:
    vocabularies = Vocabularies.read(job.vocabularies)
    network = model_folder.new_model(job.model, 0.0, vocabularies, job.statistics)
    try:
        found = dict(torch.load(job.weights, map_location="cpu", weights_only=True))
    except Exception as error:
        if _is_from_mxnet(job.weights):
            raise InputError(
                f"{job.weights} holds MXNet's weights, not PyTorch's. "
                "Convert the model with Sockeye 3.0's `python -m sockeye.mx_to_pt -m MODEL`."
            ) from error
        raise InputError(f"{job.weights} is damaged, or holds something other than weights.") from error
    weights = network.state_dict()
    # Positions are computed, not learned, and ours cover the longer side's limit.
    for name in (name for name in weights if ".pos_embedding." not in name):
        if getattr(found.get(name), "shape", None) != weights[name].shape:
            raise InputError(
                f"{job.weights} does not fit the model's configuration: the parameter {name} is missing or "
                "has the wrong shape."
            )
        weights[name] = found[name].float()
    if extra := [name for name in found if name not in weights and "traced" not in str(name)]:
        raise InputError(
            f"{job.weights} does not fit the model's configuration, which has no parameter {extra[0]}."
        )
    model_folder.save_description(network, vocabularies, job.output)
    with (job.output / WEIGHTS).open("wb") as stream:
        torch.save(weights, stream)


def _is_from_mxnet(weights: Path) -> bool:
    """Sockeye 3.0 also trained on MXNet 2, which saves NumPy archives. The configuration does not tell."""
    try:
        with zipfile.ZipFile(weights) as archive:
            return any(name.endswith(".npy") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        return False
