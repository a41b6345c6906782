"""The steps that give a system its terms and its dictionary."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from jhu_robust.recipe.graph.node import SystemNode, with_direction
from jhu_robust.recipe.plan.planned import PlannedSystem
from jhu_robust.recipe.plan.text import TextPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.system.description import DICTIONARY, TERMS, Description
from jhu_robust.text.dictionary.dictionary import TABLE, Dictionary
from jhu_robust.text.dictionary.settings import dictionary_versions
from jhu_robust.text.dictionary.steps import LearnDictionary, ReadTerms
from jhu_robust.text.terms.finding import matching_versions
from jhu_robust.workflow import File, Input


class WordPlans:
    def __init__(self, recipe: Recipe, texts_of: Callable[[SystemNode], TextPlans]) -> None:
        self._recipe, self._texts_of = recipe, texts_of
        self._dictionaries: dict[object, Input] = {}
        self._step_names = Counter[str]()
        self._table = cache(self._read_table)

    def added_to(self, system: PlannedSystem, parent: PlannedSystem | None) -> PlannedSystem:
        """Gives the system with its terms and its dictionary in its folder."""
        node, (inherited, looks_up_below) = system.node, _inherited(system.node, parent)
        terms, dictionary = self._terms(node, inherited.get(TERMS)), self.dictionary(node, parent)
        tools = system.tools | (matching_versions() if terms or dictionary else {})
        if node.dictionary:
            looks_up_below = node.dictionary.rare_below
            tools |= dictionary_versions(node.dictionary.name, node.pair)
        elif isinstance(dictionary, File):
            stored = next(each.section.folder for each in node.lineage if each.section.folder)
            tools |= Dictionary(stored / DICTIONARY).versions()
        return replace(
            system, folder=system.folder.with_words(terms, dictionary, looks_up_below), tools=tools
        )

    def dictionary(self, node: SystemNode, parent: PlannedSystem | None) -> Input | None:
        """A system that has read no further text keeps the counts of the one that it is built on."""
        is_stated = "dictionary" in node.section.model_fields_set
        if node.dictionary and (is_stated or not node.section.based_on):
            return self.learned(node)
        return None if is_stated else _inherited(node, parent)[0].get(DICTIONARY)

    def learned(self, node: SystemNode) -> Input:
        """Counts the words in all that the system has been trained on. Without a `dictionary` in the recipe,
        the result has only the words of that text, from which a model learns to follow terms.
        """
        name, file = (node.dictionary.name, node.dictionary.file) if node.dictionary else (None, None)
        corpora = tuple(map(self._texts_of(node).raw, sorted(node.trained_on)))
        is_whole = all(each.parents or each.section.train for each in node.lineage)
        if (slot := (corpora, name, file, node.pair, is_whole)) not in self._dictionaries:
            title = f"learn the words for {with_direction(node.variant_of or node.name, node.is_reverse)}"
            table = self._table(file, node.pair != self._recipe.languages) if file else None
            self._dictionaries[slot] = LearnDictionary(title, node.pair, corpora, name, table, is_whole)
        return self._dictionaries[slot]

    def _terms(self, node: SystemNode, inherited: Input | None) -> Input | None:
        """The recipe's terms go to the systems that are built on no other, and from those to the rest."""
        own, is_reverse = node.section.terms, node.pair != self._recipe.languages
        if "terms" in node.section.model_fields_set:
            return self._table(own.file, is_reverse) if own else None
        if self._recipe.terms and not (node.parents or is_reverse) and node.only_sets is None:
            return self._table(self._recipe.terms.file, False)
        return inherited

    def _read_table(self, file: Path, is_reverse: bool) -> Input:
        name = f"read {with_direction(file.name, is_reverse)}"
        # Two folders may hold files of one name.
        self._step_names[name] += 1
        name += f" ({self._step_names[name]})" * (self._step_names[name] > 1)
        return ReadTerms(name, self._recipe.languages, File(file), file.name, is_reverse) / TABLE


def _inherited(node: SystemNode, parent: PlannedSystem | None) -> tuple[dict[str, Input], int | None]:
    """Gives the parts of the folder that a system starts from, and the count below which that looks words up.

    A system with members inherits nothing, because their own words serve it.
    """
    if folder := node.section.folder:
        stored = (place for place in (TERMS, DICTIONARY) if (folder / place).exists())
        return {place: File(folder / place) for place in stored}, Description.read(folder).looks_up_below
    if parent and (node.vocabulary or node.pretrained or node.section.based_on):
        return parent.folder.parts, parent.folder.description.looks_up_below
    return {}, None
