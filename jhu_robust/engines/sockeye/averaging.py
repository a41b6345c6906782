"""Means of weights: of a training's checkpoints, or of two stages."""

from collections.abc import Mapping
from pathlib import Path

import torch
from sockeye.average import average as average_weights

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import AverageJob, InterpolateJob
from jhu_robust.engines.sockeye.model_folder import WEIGHTS, checkpoint_name
from jhu_robust.engines.sockeye.transparent_attention import describe_mixtures
from jhu_robust.errors import InputError
from jhu_robust.files import link_or_copy


def average(job: AverageJob, parent: Parent) -> None:
    paths = [job.snapshot / "checkpoints" / checkpoint_name(updates) for updates in job.checkpoints]
    for updates, path in zip(job.checkpoints, paths, strict=True):
        if not path.is_file():
            raise InputError(f"{job.snapshot} has no checkpoint at update {updates} to average.")
    _write(average_weights(list(map(str, paths))), job.snapshot / "model", job.output)


def interpolate(job: InterpolateJob, parent: Parent) -> None:
    start, end = (torch.load(model / WEIGHTS, map_location="cpu") for model in (job.start, job.end))
    if {name: each.shape for name, each in start.items()} != {name: each.shape for name, each in end.items()}:
        raise InputError(f"{job.start} and {job.end} cannot be interpolated: their shapes differ.")
    _write({name: start[name].lerp(end[name], job.share) for name in start}, job.end, job.output)


def _write(weights: Mapping[str, torch.Tensor], like: Path, output: Path) -> None:
    for path in like.iterdir():
        if path.name != WEIGHTS:
            link_or_copy(path, output / path.name)
    with (output / WEIGHTS).open("wb") as stream:
        torch.save(weights, stream)
    describe_mixtures(output / WEIGHTS)
