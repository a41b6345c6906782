"""The weights of a model in Transformers' layout: writing them, and their means."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from jhu_robust.engines.child import Parent
from jhu_robust.engines.jobs import AverageJob, InterpolateJob
from jhu_robust.engines.model_files import checkpoints_of
from jhu_robust.engines.pretrained.hub import CONFIG, read_config, setting_files
from jhu_robust.engines.pretrained.jobs import UnpickleJob
from jhu_robust.engines.pretrained.loading import load_network
from jhu_robust.files import write_json

FILE = "model.safetensors"


def stored_names(network: Any) -> list[str]:
    """Tied weights are stored once, under their first name."""
    first_names = {each.data_ptr(): name for name, each in reversed(network.state_dict().items())}
    return sorted(first_names.values())


def save(tensors: Mapping[str, torch.Tensor], path: Path) -> None:
    save_file({name: each.cpu().contiguous() for name, each in tensors.items()}, path, {"format": "pt"})


def copy_all_but_weights(model: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for file in setting_files(model):
        if file.name != CONFIG:
            shutil.copyfile(file, output / file.name)
    # Small updates would be rounded away if the model were loaded in the half precision that it came in.
    config = {key: value for key, value in read_config(model).items() if key != "torch_dtype"}
    write_json(output / CONFIG, config | {"dtype": "float32"})


def average(job: AverageJob, parent: Parent) -> None:
    first, *others = checkpoints_of(job)
    total = load_file(first)
    for checkpoint in others:
        total = {name: total[name] + each for name, each in load_file(checkpoint).items()}
    _write(
        {name: each / (1 + len(others)) for name, each in total.items()}, job.snapshot / "model", job.output
    )


def interpolate(job: InterpolateJob, parent: Parent) -> None:
    start, end = load_network(job.start, allow_pickle=False).state_dict(), load_file(job.end / FILE)
    _write({name: start[name].lerp(each, job.share) for name, each in end.items()}, job.end, job.output)


def unpickle(job: UnpickleJob, parent: Parent) -> None:
    network = load_network(job.model, allow_pickle=True)
    tensors = network.state_dict()
    _write({name: tensors[name] for name in stored_names(network)}, job.model, job.output)


def _write(tensors: Mapping[str, torch.Tensor], like: Path, output: Path) -> None:
    copy_all_but_weights(like, output)
    save(tensors, output / FILE)
