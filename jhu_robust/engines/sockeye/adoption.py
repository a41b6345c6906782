"""Takes over the weights of a model that stock Sockeye 3 has trained."""

import zipfile
from pathlib import Path

import torch

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import AdoptJob
from jhu_robust.engines.model_files import WEIGHTS, Vocabularies
from jhu_robust.engines.sockeye import model_folder
from jhu_robust.errors import InputError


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
