"""The kinds of system that a recipe can make, one in each file."""

from collections.abc import Mapping
from contextlib import suppress

from jhu_robust.errors import InputError
from jhu_robust.recipe.graph.kinds.based import BasedNode
from jhu_robust.recipe.graph.kinds.combined import CombinedNode
from jhu_robust.recipe.graph.kinds.continued import ContinuedNode
from jhu_robust.recipe.graph.kinds.distilled import DistilledNode
from jhu_robust.recipe.graph.kinds.ensemble import EnsembleNode
from jhu_robust.recipe.graph.kinds.outputs import OutputsNode
from jhu_robust.recipe.graph.kinds.pretrained import PretrainedNode
from jhu_robust.recipe.graph.kinds.registered import RegisteredNode
from jhu_robust.recipe.graph.kinds.stored import StoredNode
from jhu_robust.recipe.graph.kinds.trained import TrainedNode
from jhu_robust.recipe.graph.kinds.tuned import TunedNode
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.system.description import Description

_WITH_OWN_STEPS: dict[str, type[SystemNode]] = {
    "train": TrainedNode,
    "continue_from": ContinuedNode,
    "distil_from": DistilledNode,
    "ensemble": EnsembleNode,
    "combine": CombinedNode,
    "folder": StoredNode,
    "based_on": BasedNode,
    "outputs": OutputsNode,
    "pretrained": PretrainedNode,
}


def node_type(section: SystemSection, sections: Mapping[str, SystemSection]) -> type[SystemNode]:
    """`sections` are those that it can be built on, by name."""
    if section.continue_from and starts_from_a_pretrained_model(section, sections):
        return TunedNode
    return _WITH_OWN_STEPS.get(section.kind, RegisteredNode)


def starts_from_a_pretrained_model(section: SystemSection, sections: Mapping[str, SystemSection]) -> bool:
    # A circle of systems is reported later, and must not keep this loop going.
    for _ in sections:
        section = sections.get(section.continue_from or section.based_on or "", section)
    if section.folder:
        with suppress(InputError):
            return Description.read(section.folder).kind == "pretrained"
    return section.kind == "pretrained"
