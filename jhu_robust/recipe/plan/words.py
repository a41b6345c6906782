"""The steps that give a system its terms and its dictionary."""

from functools import cache
from pathlib import Path

from jhu_robust.recipe.graph.node import SystemNode, with_direction
from jhu_robust.recipe.plan.text import TextPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.text.dictionary.dictionary import TABLE
from jhu_robust.text.dictionary.steps import LearnDictionary, ReadTerms
from jhu_robust.workflow import File, Input


class WordPlans:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._dictionaries: dict[object, Input] = {}
        self._names: dict[str, int] = {}
        self.table = cache(self._table)

    def dictionary(self, node: SystemNode, texts: TextPlans) -> Input:
        """Counts the words in all that the system has been trained on. Without a `dictionary` in the recipe,
        the result has only the words of that text, from which a model learns to follow terms.
        """
        name, file = (node.dictionary.name, node.dictionary.file) if node.dictionary else (None, None)
        corpora = tuple(map(texts.raw, sorted(node.trained_on)))
        is_whole = all(each.parents or each.section.train for each in node.lineage)
        if (slot := (corpora, name, file, node.pair, is_whole)) not in self._dictionaries:
            title = f"learn the words for {with_direction(node.variant_of or node.name, node.is_reverse)}"
            table = file and self.table(file, node.pair != self._recipe.languages)
            self._dictionaries[slot] = LearnDictionary(title, node.pair, corpora, name, table, is_whole)
        return self._dictionaries[slot]

    def _table(self, file: Path, is_reverse: bool) -> Input:
        name = f"read {with_direction(file.name, is_reverse)}"
        # Two folders may hold files of one name.
        self._names[name] = number = self._names.get(name, 0) + 1
        name += f" ({number})" * (number > 1)
        return ReadTerms(name, self._recipe.languages, File(file), "".join(file.suffixes), is_reverse) / TABLE
