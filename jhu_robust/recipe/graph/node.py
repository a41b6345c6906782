"""What all nodes of a recipe's graph have: a name, and the nodes that must be made before them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from jhu_robust.recipe.problems import Key

if TYPE_CHECKING:
    from jhu_robust.recipe.graph.graph import Graph


class Reference(NamedTuple):
    """One dependency, with the key at which the recipe names it."""

    key: Key
    what: Literal["system", "corpus"]
    name: str
    is_reverse: bool = False
    """Whether the system is needed in the direction opposite to the recipe's."""


class Node(ABC):
    def __init__(self, graph: "Graph", name: str) -> None:
        self.graph, self.recipe, self.name = graph, graph.recipe, name

    @abstractmethod
    def references(self) -> Iterator[Reference]:
        """Declares all that it depends on. Checks, cycles, `only`, estimates and plans follow from this."""

    @cached_property
    def dependencies(self) -> list["Node"]:
        """A name that leads nowhere is passed over here, and is reported by the checks."""
        return list(filter(None, map(self.graph.find, self.references())))


def reachable(starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The nodes `starts` and all that they lead to, each once, depth first. Cycles do no harm."""
    found: dict[Node, None] = {}
    pending = list(starts)[::-1]
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            pending += list(following(node))[::-1]
    return list(found)


def with_dependencies(nodes: Iterable[Node]) -> list[Node]:
    return reachable(nodes, lambda node: node.dependencies)
