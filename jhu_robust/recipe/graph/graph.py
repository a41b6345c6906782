"""The nodes of all the systems of a recipe."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

from jhu_robust.recipe.graph.kinds import build_node
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.outline import Outline, Reference, outline_of
from jhu_robust.recipe.problems import Problem, ProblemError
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.system.description import Description


@dataclass(frozen=True, eq=False)
class Graph(Outline):
    """An outline with a node for each system. A search or a study that adds systems gets a new graph."""

    systems: Mapping[str, SystemNode]
    """The systems in the recipe's own direction."""
    reverse_systems: Mapping[str, SystemNode]
    """The twins for the other direction that back-translate or filter a corpus, and their origins."""

    def node(self, system: Reference) -> SystemNode:
        return (self.reverse_systems if system.is_reverse else self.systems)[system.name]

    def variant(self, name: str, section: SystemSection) -> SystemNode:
        """Builds a node that can rest on this graph's nodes, without becoming one of them."""
        return build_node(self.recipe, name, section, [self.systems[each] for each in section.origins], False)

    def with_systems(self, sections: Mapping[str, SystemSection], are_trials: bool = False) -> "Graph":
        """Gives a graph with these systems too. What rests on a system that they replace is built anew."""
        graph = replace(self, sections={**self.sections, **sections})
        kept = {
            name: node
            for name, node in self.systems.items()
            if not sections.keys() & self.with_origins([name])
        }
        trials = sections if are_trials else ()
        return replace(graph, systems=build_nodes(graph, graph.sections, kept, trials=trials))

    def made(self) -> list[SystemNode]:
        """Gives every system that a run makes, in either direction, but for its search and its studies."""
        needed, order = self.needed_for(self.fixed_systems, self.recipe.learned_corpora), list(self.sections)
        nodes = (self.node(each) for each in needed if each.what == "system")
        return sorted(nodes, key=lambda node: (order.index(node.name), node.is_reverse))

    def candidates_for_best(self, names: Sequence[str]) -> list[str]:
        """A system that rests on files of outputs translates nothing else, so it counts only where all do."""
        validated = [name for name in names if self.systems[name].covers(self.recipe.validation.roles)]
        return [name for name in validated if self.systems[name].only_sets is None] or validated

    def engines(self) -> list[str]:
        """Gives the engines that must be installed before a run starts."""
        names, filtering = [node.engine for node in self.systems.values()], self.recipe.filtering
        if self.recipe.filtered and filtering.needs_systems and filtering.reverse_scorer:
            names.append(Description.read(filtering.reverse_scorer).engine)
        return sorted(set(filter(None, names)))


def graph_of(recipe: Recipe) -> Graph:
    """Builds the graph of a recipe whose names are in order. An unusable system raises ProblemError."""
    outline = outline_of(recipe)
    systems, reverse = build_nodes(outline, outline.sections, {}), build_nodes(outline, [], {})
    for _, helper in outline.helpers():
        scores = helper.key == ("filtering", "scorer")
        if scores and "score" not in systems[helper.name].abilities:
            message = "must be a single model that gives probabilities, not an ensemble or a combination."
            raise ProblemError(Problem(helper.key, message))
        try:
            if helper.is_reverse:
                reverse = build_nodes(outline, [helper.name], reverse, is_reverse=True)
        except ProblemError as error:
            (_, name, *_), fault = error.problem
            advice = "Name a system for the other direction, which has `reversed: true`."
            if scores:
                advice = "Give a stored system for the other direction as `reverse_scorer`."
            message = f"needs '{name}' in the other direction, but {fault} {advice}"
            raise ProblemError(Problem(helper.key, message)) from error
    return Graph(recipe, outline.sections, outline.named_trials, systems, reverse)


def build_nodes(
    outline: Outline,
    names: Iterable[str],
    built: Mapping[str, SystemNode],
    is_reverse: bool = False,
    trials: Container[str] = (),
) -> Mapping[str, SystemNode]:
    """Gives the nodes that are `built` already, with those of the named systems and of their origins."""
    nodes = dict(built)

    def node(name: str) -> SystemNode:
        if name not in nodes:
            section = outline.sections[name]
            made = build_node(outline.recipe, name, section, list(map(node, section.origins)), is_reverse)
            nodes[name] = replace(made, is_trial=name in trials)
        return nodes[name]

    return MappingProxyType({name: node(name) for name in names} | nodes)
