"""Finds the systems that are repeats of one experiment."""

import json
from collections import defaultdict
from collections.abc import Iterable

from jhu_robust.recipe.graph.system import SystemNode

_NOT_SETTINGS = {
    "label",
    "optional",
    "against",
    "continue_from",
    "ensemble",
    "combine",
    "based_on",
    "distil_from",
}


def seed_groups(systems: Iterable[SystemNode]) -> list[list[str]]:
    """The systems of a group differ only in `training.seed`: their own, or that of what they rest on."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for system in systems:
        groups[_settings(system, with_seed=False)].setdefault(_settings(system, with_seed=True), system.name)
    return [list(group.values()) for group in groups.values() if len(group) > 1]


def _settings(system: SystemNode, with_seed: bool) -> str:
    own = system.section.model_dump(mode="json", exclude=_NOT_SETTINGS)
    if not with_seed:
        del own["training"]["seed"]
    parents = [_settings(parent, with_seed) for parent in (*system.parents, system.teacher) if parent]
    return json.dumps([system.section.kind, own, parents], sort_keys=True)
