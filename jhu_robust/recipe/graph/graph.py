"""The systems and corpora of a recipe, and what each depends on."""

import re
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from jhu_robust.recipe.graph.corpus import CorpusNode
from jhu_robust.recipe.graph.kinds import node_type
from jhu_robust.recipe.graph.node import Node, Reference, with_dependencies
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.system.description import Description

if TYPE_CHECKING:
    from jhu_robust.recipe.recipe import Recipe

TRIAL_NAME = re.compile(r"trial-([0-9]{2}|[1-9][0-9]{2,3})(-adapted)?")


def trial_number(name: str) -> int:
    return int(name.split("-")[1])


class Graph:
    """A search or a study adds its systems as it finds them. The recipe stays as it is."""

    def __init__(self, recipe: "Recipe") -> None:
        self.recipe = recipe
        self.corpora = {name: CorpusNode(self, name) for name in recipe.corpora}
        self._sections = dict(recipe.systems)
        if recipe.search.enabled and (template := recipe.systems.get(recipe.stages[0])):
            parents = (each.continue_from or each.based_on or "" for each in recipe.systems.values())
            self._sections = dict.fromkeys(filter(TRIAL_NAME.fullmatch, parents), template) | self._sections
        self.systems = {name: self.variant(name, section) for name, section in recipe.systems.items()}
        """The systems in the recipe's own direction."""
        self._reverse_systems: dict[str, SystemNode] = {}
        self.named_trials: list[str] = []
        """The trials that the recipe names. Until the search has drawn them, its templates stand in."""
        if recipe.search.enabled:
            self._add_named_trials()

    def system(self, name: str, is_reverse: bool = False) -> SystemNode:
        if not is_reverse:
            return self.systems[name]
        if name not in self._reverse_systems:
            section = self.systems[name].section
            self._reverse_systems[name] = node_type(section, self._sections)(
                self, name, section, is_reverse=True
            )
        return self._reverse_systems[name]

    def find(self, reference: Reference) -> Node | None:
        if reference.what == "corpus":
            return self.corpora.get(reference.name)
        return self.system(reference.name, reference.is_reverse) if reference.name in self.systems else None

    def variant(self, name: str, section: SystemSection) -> SystemNode:
        """A node that can depend on this graph's nodes, without becoming one of them."""
        return node_type(section, self._sections)(self, name, section)

    def add(self, name: str, section: SystemSection) -> SystemNode:
        self._sections[name] = section
        self.systems[name] = self.variant(name, section)
        return self.systems[name]

    def cycle(self) -> list[str]:
        """The names along one circle of systems that are built on each other, or none."""
        try:
            TopologicalSorter({name: node.parent_names for name, node in self.systems.items()}).prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    def lineages(self, names: Iterable[str | None]) -> set[str]:
        """These systems, and all that they are built on or distilled from."""
        return {
            each.name for name in names if name in self.systems for each in self.systems[name].with_origins
        }

    @property
    def fixed_systems(self) -> list[str]:
        """The systems that are made and scored as written. A search replaces all that rests on stage 1."""
        recipe = self.recipe
        replaced = recipe.stages[0] if recipe.search.enabled else None
        scored = (name for name in recipe.systems if name not in recipe.left_out)
        return [name for name in scored if not {replaced, *self.named_trials} & self.lineages([name])]

    @property
    def built_on_trials(self) -> list[str]:
        """The recipe's systems that rest on a named trial, and so are made after the search."""
        scored = (name for name in self.recipe.systems if name not in self.recipe.left_out)
        return [name for name in scored if {*self.named_trials} & self.lineages([name])]

    def candidates_for_best(self, names: Sequence[str]) -> list[str]:
        """One that rests on files of outputs translates nothing else, so it counts only where all do."""
        validated = [name for name in names if self.systems[name].covers(self.recipe.validation.roles)]
        return [name for name in validated if self.systems[name].only_sets is None] or validated

    def made(self) -> list[SystemNode]:
        """Every system that a run makes, in either direction, beside those of its search and its studies."""
        scored = (self.systems[name] for name in self.fixed_systems)
        needed = with_dependencies([*scored, *(self.corpora[name] for name in self.recipe.learned_corpora)])
        order = list(self.systems)
        systems = (node for node in needed if isinstance(node, SystemNode))
        return sorted(systems, key=lambda node: (order.index(node.name), node.is_reverse))

    def engines(self) -> list[str]:
        """The engines that must be installed before a run starts."""
        names, filtering = [node.engine for node in self.systems.values()], self.recipe.filtering
        if self.recipe.filtered and filtering.needs_systems and filtering.reverse_scorer:
            names.append(Description.read(filtering.reverse_scorer).engine)
        return sorted(set(filter(None, names)))

    def _add_named_trials(self) -> None:
        recipe = self.recipe
        first, second = (recipe.systems.get(name or "") for name in recipe.stages)
        named = [name for node in self.systems.values() for name in node.parent_names]
        named += [recipe.scoring.baseline or "", *(each.system for each in recipe.submissions.values())]
        for name in dict.fromkeys(named):
            trial = name.removesuffix("-adapted")
            if (
                first
                and TRIAL_NAME.fullmatch(name)
                and name not in recipe.systems
                and (second or name == trial)
            ):
                self.named_trials.append(name)
                self.add(trial, first)
                if second and name != trial:
                    self.add(name, second.model_copy(update={"continue_from": trial}))
