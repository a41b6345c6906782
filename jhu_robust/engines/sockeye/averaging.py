"""Checkpoint averaging."""

import torch
from sockeye.average import average as average_weights

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import AverageJob
from jhu_robust.engines.sockeye.model_folder import WEIGHTS, checkpoint_name
from jhu_robust.engines.sockeye.transparent_attention import describe_mixtures
from jhu_robust.errors import InputError
from jhu_robust.files import link_or_copy


def average(job: AverageJob, parent: Parent) -> None:
    paths = [job.snapshot / "checkpoints" / checkpoint_name(updates) for updates in job.checkpoints]
    for updates, path in zip(job.checkpoints, paths, strict=True):
        if not path.is_file():
            raise InputError(f"{job.snapshot} has no checkpoint at update {updates} to average.")
    for path in (job.snapshot / "model").iterdir():
        if path.name != WEIGHTS:
            link_or_copy(path, job.output / path.name)
    with (job.output / WEIGHTS).open("wb") as stream:
        torch.save(average_weights(list(map(str, paths))), stream)
    describe_mixtures(job.output / WEIGHTS)
