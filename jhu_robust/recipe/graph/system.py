"""A system of any kind, in one direction."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, cast

from jhu_robust.engines import ModelSettings
from jhu_robust.languages import Pair
from jhu_robust.recipe.graph.node import Node, Reference, reachable
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.recipe.system_section import DecodingSection, SystemSection
from jhu_robust.system.description import Description
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.text.settings import HardenSettings, TextStages
from jhu_robust.text.stages.choice import stage_versions
from jhu_robust.workflow import Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.graph.graph import Graph
    from jhu_robust.recipe.graph.pretrained_models import PretrainedModel
    from jhu_robust.recipe.plan.systems import SystemPlans

_INHERITED_DECODING = {"patience", "tag", "keep_case", "rare_words"}


class SystemNode(Node):
    """Each kind of system is a subclass in `kinds/`, which says what it needs and how it is made."""

    can_be_reversed: ClassVar[bool] = True
    """Whether the recipe can make the same system for the other direction."""

    def __init__(self, graph: "Graph", name: str, section: SystemSection, is_reverse: bool = False) -> None:
        super().__init__(graph, name)
        self.section, self.is_reverse = section, is_reverse

    @property
    @abstractmethod
    def in_words(self) -> str:
        """How the report describes it."""

    @property
    @abstractmethod
    def abilities(self) -> frozenset[TranslatorAbility]:
        """Those that its translator will have."""

    @abstractmethod
    def translator_versions(self) -> dict[str, str]:
        """The versions of the tools that its translator runs on."""

    def decoder_versions(self) -> dict[str, str]:
        """The versions of all tools that shape its translations."""
        return self.translator_versions() | stage_versions(self.harden)

    @abstractmethod
    def plan(self, plans: "SystemPlans") -> Step:
        """The step whose output is its folder."""

    @property
    def parent_names(self) -> Sequence[str]:
        """The systems that it is built on, which the recipe names under the key of its kind."""
        return ()

    def references(self) -> Iterator[Reference]:
        for name in self.parent_names:
            yield Reference((*self.key, self.section.kind), "system", name, self.is_reverse)

    def input_problems(self) -> Iterator[Problem]:
        """Faults in the files that it reads. Its other properties may be used only if there are none."""
        return iter(())

    def problems(self) -> Iterator[Problem]:
        return iter(())

    @property
    def files(self) -> dict[Key, Path]:
        """The files and folders that it reads, by their key within its section."""
        return {}

    @property
    def runs_commands(self) -> bool:
        return False

    def written(self) -> dict[str, Any]:
        """The keys with which another recipe makes this very system."""
        return self.section.written()

    def in_force(self) -> dict[str, Any]:
        """Every setting that it has, as JSON, whether written, inherited or a default."""
        inherited = {"decoding": self.decoding, "harden": self.harden}
        return self.section.model_copy(update=inherited).in_force()

    @property
    def key(self) -> Key:
        return "systems", self.name

    @property
    def pair(self) -> Pair:
        return (
            self.recipe.languages.reversed()
            if self.is_reverse or self.section.reversed
            else self.recipe.languages
        )

    @property
    def step_name(self) -> str:
        """What the names of steps call it."""
        return with_direction(self.name, self.is_reverse)

    @cached_property
    def parents(self) -> list["SystemNode"]:
        return [node for node in self.dependencies if isinstance(node, SystemNode)]

    @property
    def teacher(self) -> "SystemNode | None":
        """The system whose translations it learns from."""
        return None

    @property
    def rests_on_a_student(self) -> bool:
        return any(each.teacher for each in self.lineage)

    @cached_property
    def with_origins(self) -> list["SystemNode"]:
        """Its lineage, with the teacher of each student in it, and that teacher's own origins."""

        def origins(node: Node) -> list[SystemNode]:
            assert isinstance(node, SystemNode)
            return [*node.parents, *filter(None, [node.teacher])]

        return cast(list[SystemNode], reachable([self], origins))

    @cached_property
    def lineage(self) -> list["SystemNode"]:
        """Itself, and every system that it is built on."""
        return cast(list[SystemNode], reachable([self], lambda node: cast(SystemNode, node).parents))

    @property
    def first_stage(self) -> "SystemNode":
        """The system behind this one that was never adapted. Of several, it is the first."""
        return self.parents[0].first_stage if self.parents else self

    @cached_property
    def trained_on(self) -> tuple[str, ...]:
        """Every corpus that it or a system behind it trains on, the earliest first."""
        earlier = (corpus for parent in self.parents for corpus in parent.trained_on)
        return tuple(dict.fromkeys([*earlier, *self.section.train]))

    def compared_with(self, scored: Sequence[str]) -> str | None:
        """The system among `scored` that this one is meant to improve on."""
        if self.section.against in scored:
            return self.section.against
        return self.parents[0].compared_with(scored) if self.parents else None

    @property
    def has_weights(self) -> bool:
        """Whether it is Sockeye models of one vocabulary, which can be continued or ensembled."""
        return False

    @property
    def pretrained(self) -> "PretrainedModel | None":
        """The pretrained model that it is, perhaps hardened or trained further."""
        return None

    def plan_weights(self, plans: "SystemPlans") -> Input:
        """Where it has `pretrained`, its model in Transformers' layout."""
        raise NotImplementedError

    @property
    def only_sets(self) -> set[str] | None:
        """If it rests on files of outputs, the sets and submissions that it can translate."""
        limits = [sets for parent in self.parents if (sets := parent.only_sets) is not None]
        return set.intersection(*limits) if limits else None

    def covers(self, names: Iterable[str]) -> bool:
        return self.only_sets is None or self.only_sets >= set(names)

    @property
    def engine(self) -> str | None:
        """The engine of its Sockeye models. A stored system keeps its own, and so does all built on it."""
        return next(filter(None, (parent.engine for parent in self.parents if parent.models)), None)

    @cached_property
    def models(self) -> tuple[ModelSettings, ...]:
        return tuple(model for parent in self.parents for model in parent.models)

    @property
    def models_at_once(self) -> int:
        """The number of models in its largest ensemble."""
        return max((parent.models_at_once for parent in self.parents), default=1)

    @property
    def text_stages(self) -> TextStages | None:
        return self.parents[0].text_stages if self.parents else None

    @property
    def decoding(self) -> DecodingSection:
        """Unless the recipe says otherwise, a system treats its input as its origin does."""
        own = self.section.decoding
        origin = self.parents[0].decoding if self.parents else own
        unsaid = _INHERITED_DECODING - own.model_fields_set
        return own.model_copy(update={key: getattr(origin, key) for key in unsaid})

    @property
    def length_penalty_chooser(self) -> "SystemNode | None":
        """The system whose validation chooses this one's length penalty, if there is a choice."""
        penalties = self.decoding.length_penalty
        if len(penalties) == 1 or self.decoding.beam == 1 or not self._uses_a_length_penalty:
            return None
        # A combination's penalty is an exponent of characters, not of its members' tokens.
        parent = self.parents[0] if self.parents and not self.section.combine else None
        is_shared = parent and parent.decoding.length_penalty == penalties
        return (parent and is_shared and parent.length_penalty_chooser) or self

    @property
    def _uses_a_length_penalty(self) -> bool:
        if self.section.based_on:
            return self.parents[0]._uses_a_length_penalty
        return bool(self.models or self.pretrained)

    @property
    def harden(self) -> HardenSettings | None:
        return self.section.harden if "harden" in self.section.model_fields_set else self._inherited_harden

    @property
    def _inherited_harden(self) -> HardenSettings | None:
        return self.parents[0].harden if self.parents else None

    @property
    def shared_description(self) -> dict[str, Any]:
        """The fields of a `Description` that every kind of system has."""
        decoding = self.decoding
        return {
            "name": self.name,
            "decoding": decoding.search(),
            "keep_case": decoding.keep_case,
            "rare_words": decoding.rare_words,
            "harden": self.harden,
        }

    def description(self, **own_fields: object) -> Description:
        return Description.model_validate(self.shared_description | own_fields)


def with_direction(name: str, is_reverse: bool) -> str:
    return f"{name}-reverse" if is_reverse else name
