"""The kinds of system that a recipe can make, one in each file."""

from jhu_robust.recipe.graph.kinds.combined import CombinedNode
from jhu_robust.recipe.graph.kinds.continued import ContinuedNode
from jhu_robust.recipe.graph.kinds.ensemble import EnsembleNode
from jhu_robust.recipe.graph.kinds.registered import RegisteredNode
from jhu_robust.recipe.graph.kinds.stored import StoredNode
from jhu_robust.recipe.graph.kinds.trained import TrainedNode
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.schema import SystemSection

_WITH_OWN_STEPS: dict[str, type[SystemNode]] = {
    "train": TrainedNode,
    "continue_from": ContinuedNode,
    "ensemble": EnsembleNode,
    "combine": CombinedNode,
    "folder": StoredNode,
}


def node_type(section: SystemSection) -> type[SystemNode]:
    return _WITH_OWN_STEPS.get(section.kind, RegisteredNode)
