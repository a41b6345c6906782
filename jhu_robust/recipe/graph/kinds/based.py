"""`based_on`: another system of the recipe, with a decoding or a hardening of its own."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jhu_robust.recipe.graph.models import backend_problems
from jhu_robust.recipe.graph.pretrained_models import PretrainedModel, decoding_problems
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Problem
from jhu_robust.recipe.system_section import DecodingSection
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.training.storing import Redescribe
from jhu_robust.workflow import Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class BasedNode(SystemNode):
    @property
    def parent_names(self) -> Sequence[str]:
        return [self.section.based_on or ""]

    @property
    def in_words(self) -> str:
        return self.parent_names[0]

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return self.parents[0].abilities

    @property
    def pretrained(self) -> PretrainedModel | None:
        return self.parents[0].pretrained

    @property
    def decoding(self) -> DecodingSection:
        own = self.section.decoding
        return self.parents[0].decoding.model_copy(
            update={key: getattr(own, key) for key in own.model_fields_set}
        )

    def compared_with(self, scored: Sequence[str]) -> str | None:
        return next((name for name in (self.section.against, self.section.based_on) if name in scored), None)

    def problems(self) -> Iterator[Problem]:
        return decoding_problems(self) if self.pretrained else backend_problems(self, self.key)

    def translator_versions(self) -> dict[str, str]:
        return self.parents[0].translator_versions()

    def plan_weights(self, plans: "SystemPlans") -> Input:
        return self.parents[0].plan_weights(plans)

    def plan(self, plans: "SystemPlans") -> Step:
        changes = self.shared_description
        if "backends" in self.abilities:
            changes |= {"backend": self.decoding.backend, "int8": self.decoding.int8}
        return Redescribe(f"assemble {self.step_name}", plans.folder_of(self.parents[0]), changes)
