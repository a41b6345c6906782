"""What each system and corpus of a recipe depends on, by name.

`only`, unknown names and circles are worked out from this, before any node is built or any file is read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from jhu_robust.recipe.problems import Key
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.system_section import SystemSection

TRIAL_NAME = re.compile(r"trial-([0-9]{2}|[1-9][0-9]{2,3})(-adapted)?")


@dataclass(frozen=True)
class Reference:
    """A system or a corpus that something depends on."""

    what: Literal["system", "corpus"]
    name: str
    is_reverse: bool = False
    """Whether the system is needed in the direction opposite to the recipe's."""
    key: Key = field(default=(), compare=False)
    """Where the recipe names it."""


@dataclass(frozen=True, eq=False)
class Outline:
    recipe: Recipe
    sections: Mapping[str, SystemSection]
    """The recipe's systems, and the trials that it names."""
    named_trials: tuple[str, ...]
    """Until the search has drawn these, its templates stand in for them."""

    def references(self, user: Reference) -> Iterator[Reference]:
        """Gives all that one system or corpus depends on. A new kind of dependency is declared only here."""
        if user.what == "corpus":
            yield from filter(None, [self.back_translator(user.name)])
            yield from self.scorers(user.name)
            return
        section, key = self.sections[user.name], ("systems", user.name)
        for name in section.origins:
            yield Reference("system", name, user.is_reverse, (*key, section.kind))
        for place, names in (
            (("train",), section.train),
            (("mix_from",), section.mix_from),
            (("text", "learn_from"), section.text.learn_from),
            ((section.kind, "examples"), section.example_corpora),
        ):
            yield from (Reference("corpus", name, key=(*key, *place)) for name in names)

    def back_translator(self, corpus: str) -> Reference | None:
        name = self.recipe.corpora[corpus].back_translate
        return Reference("system", name, True, ("corpora", corpus, "back_translate")) if name else None

    def scorers(self, corpus: str) -> list[Reference]:
        """Gives the recipe's systems that score a corpus. A stored `reverse_scorer` is not among them."""
        filtering = self.recipe.filtering
        if not (self.recipe.corpora[corpus].filter and filtering.needs_systems and filtering.scorer):
            return []
        directions = [False] if filtering.reverse_scorer else [False, True]
        return [Reference("system", filtering.scorer, each, ("filtering", "scorer")) for each in directions]

    def helpers(self) -> Iterator[tuple[str, Reference]]:
        """Gives each training corpus with each system that writes its sources or scores its pairs."""
        for corpus in self.recipe.learned_corpora:
            yield from ((corpus, each) for each in self.references(Reference("corpus", corpus)))

    def needed_for(self, systems: Iterable[str], corpora: Iterable[str] = ()) -> list[Reference]:
        """Gives these systems and corpora, and all that they depend on, each once.

        A name that leads nowhere is passed over here, and is reported by the checks.
        """
        starts = [Reference("system", name) for name in systems] + [Reference("corpus", n) for n in corpora]
        found: list[Reference] = []
        pending = starts[::-1]
        while pending:
            each = pending.pop()
            is_known = each.name in (self.sections if each.what == "system" else self.recipe.corpora)
            if is_known and each not in found:
                found.append(each)
                pending += list(self.references(each))[::-1]
        return found

    def with_origins(self, names: Iterable[str | None]) -> set[str]:
        """Gives these systems, and all that they are built on or distilled from."""
        found, pending = set[str](), list(filter(None, names))
        while pending:
            if (name := pending.pop()) in self.sections and name not in found:
                found.add(name)
                pending += self.sections[name].origins
        return found

    def cycle(self) -> list[str]:
        """Gives the names along one circle of systems that are built on each other, if there is any."""
        try:
            TopologicalSorter({name: section.origins for name, section in self.sections.items()}).prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    @property
    def fixed_systems(self) -> list[str]:
        """The systems that are made and scored as written. A search replaces all that rests on stage 1."""
        replaced = {self.recipe.stages[0], *self.named_trials} if self.recipe.search.enabled else set()
        return [name for name in self.recipe.scored if not replaced & self.with_origins([name])]

    @property
    def built_on_trials(self) -> list[str]:
        """The recipe's systems that rest on a named trial, and so are made after the search."""
        return [name for name in self.recipe.scored if {*self.named_trials} & self.with_origins([name])]


def outline_of(recipe: Recipe) -> Outline:
    sections, trials = dict(recipe.systems), []
    first, second = (recipe.systems.get(name or "") for name in recipe.stages)
    named = [name for section in recipe.systems.values() for name in section.origins]
    named += [recipe.scoring.baseline or "", *(each.system for each in recipe.submissions.values())]
    for name in dict.fromkeys(named) if recipe.search.enabled else ():
        if not (first and TRIAL_NAME.fullmatch(name)) or name in recipe.systems:
            continue
        trial = name.removesuffix("-adapted")
        if name == trial:
            sections[trial] = first
            trials.append(name)
        elif second:
            sections |= {trial: first, name: second.model_copy(update={"continue_from": trial})}
            trials.append(name)
    return Outline(recipe, sections, tuple(trials))
