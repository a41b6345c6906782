"""What the kinds of system that are Sockeye models of one vocabulary have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from jhu_robust.engines import Ability, get_engine
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.text.settings import TextStages
from jhu_robust.text.subwords import subword_packages
from jhu_robust.text.tokenizers import tokenizer_packages
from jhu_robust.training.storing import Assemble
from jhu_robust.training.weights import Export
from jhu_robust.workflow import Input, Step, package_versions

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans
    from jhu_robust.recipe.plan.text import PlannedText

INT8_OF_STUDENTS = " A student decodes in int8, unless its own section says `decoding: {int8: false}`."


@dataclass(frozen=True)
class PlannedModels:
    text: "PlannedText"
    folders: tuple[Input, ...]
    training: Step | None = None
    interpolation: Step | None = None
    """The step that chooses its share of the second stage's weights."""


class ModelsNode(SystemNode):
    @abstractmethod
    def plan_models(self, plans: "SystemPlans") -> PlannedModels:
        """The steps whose outputs are its text processing and its weights."""

    @property
    def has_weights(self) -> bool:
        return True

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return frozenset({"backends", "rescore" if len(self.models) > 1 else "score"})

    @property
    def engine(self) -> str:
        return super().engine or self.recipe.engine

    @property
    def models_at_once(self) -> int:
        return len(self.models)

    @property
    def text_stages(self) -> TextStages:
        return self._origin.text_stages

    @property
    def vocabulary(self) -> object:
        """It is equal for two systems exactly if they are sure to have the same text processing."""
        return self._origin.vocabulary

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        """Those of the source and the target, roughly, for estimates."""
        return self._origin.vocabulary_sizes

    @property
    def is_exported(self) -> bool:
        """Whether it gets a copy of its model for CTranslate2."""
        first, *others = self.models
        return "export" in get_engine(self.engine).abilities and not (others or first.transparent_attention)

    def translator_versions(self) -> dict[str, str]:
        is_fast = self.is_exported and self.section.decoding.backend != "sockeye"
        packages = (
            *tokenizer_packages(self.text_stages.tokenizer),
            *subword_packages(self.text_stages.subwords),
        )
        return get_engine("ctranslate2" if is_fast else self.engine).tools() | package_versions(*packages)

    def plan(self, plans: "SystemPlans") -> Step:
        planned, decoding = plans.models_of(self), self.decoding
        description = self.description(
            engine=self.engine,
            models=self.models,
            exported=self.is_exported,
            backend=decoding.backend,
            int8=decoding.int8,
            tag=planned.text.known(decoding.tag),
        )
        name = self.step_name
        exported = Export(f"export {name}", self.engine, planned.folders[0]) if self.is_exported else None
        return Assemble(f"assemble {name}", description, planned.text.folder, planned.folders, exported)

    def input_problems(self) -> Iterator[Problem]:
        for parent in self.parents:
            if not any(parent.input_problems()) and not parent.has_weights:
                advice = "which has no weights of its own"
                if parent.section.combine:
                    advice = "which is a combination. Name its members instead"
                elif parent.pretrained:
                    advice = "which is a pretrained model. Use `combine` for pretrained models"
                elif parent.section.based_on:
                    advice = f"which is `based_on` another system. Name '{parent.section.based_on}' instead"
                yield Problem(self.key, f"cannot be built on '{parent.name}', {advice}.")

    def problems(self) -> Iterator[Problem]:
        yield from self.engine_problems(self.key)
        # A system that knows no tags passes over the key, which can so stand at the top of a recipe.
        if known := self.text_stages.tags:
            tags = [self.section.decoding.tag]
            yield from unknown_names((*self.key, "decoding", "tag"), tags, known, "tag in text.tags called")

    def engine_problems(self, key: Key) -> Iterator[Problem]:
        engine = get_engine(self.engine)
        for ability, is_needed in self._needed_abilities().items():
            if is_needed and ability not in engine.abilities:
                place = ("resources", "devices") if ability == "several devices" else key
                yield Problem(place, f"the {engine.name} engine does not offer '{ability}'.")
        yield from backend_problems(self, key)

    def _needed_abilities(self) -> Mapping[Ability, object]:
        return {"ensemble": len(self.models) > 1}

    @property
    def _origin(self) -> "ModelsNode":
        """The system whose text processing it takes over."""
        return cast(ModelsNode, self.parents[0])


def backend_problems(system: SystemNode, key: Key) -> Iterator[Problem]:
    """Why the system could not decode on CTranslate2, if the recipe asks for that."""
    decoding = system.section.decoding
    if decoding.backend != "ctranslate2" and not decoding.int8:
        return
    place = (*key, "decoding", "int8" if decoding.int8 else "backend")
    engines = filter(None, (each.engine for each in (system, *system.parents) if each.models))
    note = INT8_OF_STUDENTS if decoding.int8 and system.rests_on_a_student else ""
    if system.models_at_once > 1:
        yield Problem(place, f"needs CTranslate2, which cannot run the ensemble '{key[-1]}'.")
    elif unable := [name for name in engines if "export" not in get_engine(name).abilities]:
        yield Problem(place, f"needs CTranslate2, but the {unable[0]} engine exports no model for it.{note}")
    elif decoding.backend == "sockeye":
        yield Problem(place, f"needs CTranslate2, but the backend is sockeye.{note}")
