"""Means of weights: of a training's checkpoints, or of two stages."""

from collections.abc import Mapping
from pathlib import Path

import torch
from sockeye.average import average as average_weights

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import AverageJob, InterpolateJob
from jhu_robust.engines.model_files import WEIGHTS, checkpoints_of, copy_all_but_weights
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
