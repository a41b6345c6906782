"""A corpus as systems learn from it: back-translated and filtered, where the recipe says so."""

from collections.abc import Iterator

from jhu_robust.recipe.graph.node import Node, Reference


class CorpusNode(Node):
    """It is always made in the recipe's direction. A reverse system swaps its sides."""

    def references(self) -> Iterator[Reference]:
        yield from filter(None, [self.back_translator])
        yield from self.scorers

    @property
    def back_translator(self) -> Reference | None:
        """The system that writes its sources."""
        name = self.recipe.corpora[self.name].back_translate
        return Reference(("corpora", self.name, "back_translate"), "system", name, True) if name else None

    @property
    def scorers(self) -> list[Reference]:
        """The recipe's systems that score its pairs. A stored `reverse_scorer` is not among them."""
        filtering = self.recipe.filtering
        if not (self.recipe.corpora[self.name].filter and filtering.needs_systems and filtering.scorer):
            return []
        directions = [False] if filtering.reverse_scorer else [False, True]
        return [Reference(("filtering", "scorer"), "system", filtering.scorer, each) for each in directions]
