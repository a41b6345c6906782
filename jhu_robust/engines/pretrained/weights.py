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
from jhu_robust.engines.pretrained.lora import are_adapters, merged
from jhu_robust.files import write_json

FILE = "model.safetensors"


def stored_names(network: Any) -> list[str]:
    """Tied weights are stored once, under their first name."""
    first_names = {each.data_ptr(): name for name, each in reversed(network.state_dict().items())}
    return sorted(first_names.values())


def save(tensors: Mapping[str, torch.Tensor], path: Path) -> None:
    save_file({name: each.cpu().contiguous() for name, each in tensors.items()}, path, {"format": "pt"})


def write_model(tensors: Mapping[str, torch.Tensor], like: Path, output: Path) -> None:
    """Writes these weights, beside the configuration and the tokenizer of the model `like`."""
    precision = max(tensors.values(), key=torch.numel).dtype
    copy_all_but_weights(like, output, precision)
    save(tensors, output / FILE)


def copy_all_but_weights(model: Path, output: Path, precision: torch.dtype) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for file in setting_files(model):
        if file.name != CONFIG:
            shutil.copyfile(file, output / file.name)
    config = {key: value for key, value in read_config(model).items() if key != "torch_dtype"}
    write_json(output / CONFIG, config | {"dtype": str(precision).removeprefix("torch.")})


def average(job: AverageJob, parent: Parent) -> None:
    first, *others = checkpoints = checkpoints_of(job)
    model, total = job.snapshot / "model", load_file(first)
    if are_adapters(total):
        # The snapshot's model has the best checkpoint, which is the first, added in already.
        shares = [(1 / len(checkpoints), load_file(each)) for each in checkpoints]
        write_model(merged(load_file(model / FILE), (-1, total), *shares), model, job.output)
        return
    for checkpoint in others:
        total = {name: total[name] + each for name, each in load_file(checkpoint).items()}
    write_model({name: each / len(checkpoints) for name, each in total.items()}, model, job.output)


def interpolate(job: InterpolateJob, parent: Parent) -> None:
    start, end = load_network(job.start, False, "auto").state_dict(), load_file(job.end / FILE)
    mixed = {
        name: start[name].float().lerp(each.float(), job.share).to(each.dtype) for name, each in end.items()
    }
    write_model(mixed, job.end, job.output)


def unpickle(job: UnpickleJob, parent: Parent) -> None:
    network = load_network(job.model, allow_pickle=True, precision="auto")
    tensors = network.state_dict()
    write_model({name: tensors[name] for name in stored_names(network)}, job.model, job.output)
