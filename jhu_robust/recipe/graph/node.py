"""The facts about one system, in one direction. kinds.py works them out for each kind of system."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from jhu_robust.engines.settings import ModelSettings
from jhu_robust.languages import Pair
from jhu_robust.recipe.problems import Key
from jhu_robust.recipe.system_section import DecodingSection, SystemSection, keys_in_force
from jhu_robust.system.description import CombinationSettings
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.text.dictionary.settings import DictionarySection
from jhu_robust.text.settings import Hardening, TextStages


class Vocabulary(NamedTuple):
    """How the text of Sockeye models becomes tokens."""

    stages: TextStages
    identity: object
    """It is equal for two systems exactly if they are sure to have the same tokens."""
    sizes: tuple[int, int]
    """The rough sizes of the source's and the target's vocabulary, for estimates."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SystemNode:
    name: str
    section: SystemSection
    """Its keys as the recipe has them."""
    pair: Pair
    is_reverse: bool
    """Whether it is the twin, for the other direction, of the recipe's system of this name."""
    parents: tuple["SystemNode", ...]
    """The systems that it is built on."""
    teacher: "SystemNode | None"
    """The system whose translations it learns from. It takes over none of its weights or settings."""
    decoding: DecodingSection
    harden: Hardening
    stages: tuple[str, ...]
    dictionary: DictionarySection | None
    """These four are the settings in force, whether the system states or inherits them."""
    in_words: str = ""
    """How the report describes it."""
    abilities: frozenset[TranslatorAbility] = frozenset()
    runs_commands: bool = False
    only_sets: frozenset[str] | None = None
    """If it rests on files of outputs, the sets and submissions that it can translate."""
    engine: str = ""
    """The engine of its models. A stored system keeps its own, and so does all that is built on it."""
    models: tuple[ModelSettings, ...] = ()
    """The Sockeye models in it and in its members."""
    vocabulary: Vocabulary | None = None
    """It has one if it is Sockeye models of one vocabulary, which can be continued or ensembled."""
    pretrained: Pretrained.Options | None = None
    """The pretrained model that it is, perhaps hardened or trained further, with its revision pinned."""
    combination: CombinationSettings | None = None
    is_trial: bool = False
    """A trial that diverges has that as its result, and does not stop the run."""
    is_paused: bool = False
    """A paused trial stops at a rung of the search."""
    variant_of: str | None = None
    """For a node such as `trial-03 to checkpoint 2`, the name of the system that it leads up to."""

    @property
    def key(self) -> Key:
        return "systems", self.name

    @property
    def step_name(self) -> str:
        """What the names of steps call it."""
        return with_direction(self.name, self.is_reverse)

    @property
    def lineage(self) -> list["SystemNode"]:
        """Itself, and every system that it is built on."""
        return list(dict.fromkeys([self, *(each for parent in self.parents for each in parent.lineage)]))

    @property
    def with_origins(self) -> list["SystemNode"]:
        """Its lineage, with the teacher of each student in it, and that teacher's own origins."""
        origins = [self.teacher] if self.teacher else self.parents
        return list(dict.fromkeys([self, *(each for origin in origins for each in origin.with_origins)]))

    @property
    def rests_on_a_student(self) -> bool:
        return any(each.teacher for each in self.lineage)

    @property
    def trained_on(self) -> tuple[str, ...]:
        """Every corpus that it or a system behind it trains on, the earliest first."""
        earlier = (corpus for parent in self.parents for corpus in parent.trained_on)
        return tuple(dict.fromkeys([*earlier, *self.section.train]))

    @property
    def mixed_in(self) -> dict[str, float]:
        """The corpora from which `mix` draws, with their weights."""
        section, earlier = self.section, [each.section for each in self.lineage[1:]]
        general = dict.fromkeys(section.mix_from, 1.0) or {
            name: stage.weight(name)
            for stage in reversed(earlier)
            for name in (*stage.train, *stage.mix_from)
        }
        return {name: weight for name, weight in general.items() if section.mix and name not in section.train}

    def covers(self, sets: Iterable[str]) -> bool:
        return self.only_sets is None or self.only_sets >= set(sets)

    def in_force(self) -> dict[str, Any]:
        """Gives every setting that it has, as JSON, whether written, inherited or a default."""
        resolved = {
            "decoding": self.decoding,
            "harden": self.harden,
            "stages": self.stages,
            "dictionary": self.dictionary,
            **dict(self.combination or ()),
        }
        settings = self.section.model_copy(update=resolved).model_dump(mode="json")
        # Without the key, it has the terms of the system that it is built on, or the recipe's.
        has_no_terms = "terms" in self.section.model_fields_set and not self.section.terms
        return keys_in_force(settings | ({"terms": False} if has_no_terms else {}))


def with_direction(name: str, is_reverse: bool) -> str:
    return f"{name}-reverse" if is_reverse else name
