"""Takes over the weights of a model that stock Sockeye 3 has trained."""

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
        raise InputError(f"{job.weights} is damaged, or holds something other than weights.") from error
    weights = network.state_dict()
    # Positions are computed, not learned, and ours cover the longer side's limit.
    for name in (name for name in weights if ".pos_embedding." not in name):
        if getattr(found.get(name), "shape", None) != weights[name].shape:
            raise InputError(f"{job.weights} does not fit the model's configuration: see {name}.")
        weights[name] = found[name].float()
    if extra := [name for name in found if name not in weights and "traced" not in str(name)]:
        raise InputError(f"{job.weights} does not fit the model's configuration: see {extra[0]}.")
    model_folder.save_description(network, vocabularies, job.output)
    with (job.output / WEIGHTS).open("wb") as stream:
        torch.save(weights, stream)
