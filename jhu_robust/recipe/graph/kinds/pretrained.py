"""`pretrained`: a model from Hugging Face or from a folder, or the demo's stand-in for one."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from jhu_robust.errors import JhuRobustError
from jhu_robust.recipe.graph.kinds.registered import RegisteredNode
from jhu_robust.recipe.graph.pretrained_models import (
    DEMO_MODEL,
    PretrainedModel,
    assembled,
    decoding_problems,
)
from jhu_robust.recipe.problems import Problem
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.workflow import Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class PretrainedNode(RegisteredNode):
    @property
    def in_words(self) -> str:
        name = self.pretrained.options.name
        if name == DEMO_MODEL:
            return "a tiny stand-in for a pretrained model, trained on generated text"
        return f"the pretrained model {name or cast(Path, self.pretrained.options.folder).name}"

    @cached_property
    def pretrained(self) -> PretrainedModel:
        options = cast(Pretrained.Options, self.section.options())
        model = PretrainedModel(options if options.name == DEMO_MODEL else Pretrained.pinned(options))
        return model.turned_round() if self.is_reverse and not self.section.reversed else model

    def written(self) -> dict[str, Any]:
        return self.section.written() | {
            "pretrained": self.pretrained.options.model_dump(mode="json", exclude_defaults=True)
        }

    def input_problems(self) -> Iterator[Problem]:
        try:
            self.pretrained.require_usable(self.pair)
        except JhuRobustError as error:
            yield Problem((*self.key, "pretrained"), str(error))

    def problems(self) -> Iterator[Problem]:
        return decoding_problems(self)

    def translator_versions(self) -> dict[str, str]:
        return Pretrained.library_versions()

    def plan_weights(self, plans: "SystemPlans") -> Input:
        return plans.pretrained_files(self.pretrained, self.pair)

    def plan(self, plans: "SystemPlans") -> Step:
        return assembled(self, self.plan_weights(plans))
