"""`continue_from` a pretrained model: the second stage, with Transformers' network in our training loop."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jhu_robust.engines import ModelSettings, StoppingSettings, TrainingSettings
from jhu_robust.engines.pretrained import PretrainedEngine
from jhu_robust.engines.pretrained.jobs import MOST_TOKENS
from jhu_robust.recipe.graph.kinds.continued import ContinuedNode
from jhu_robust.recipe.graph.kinds.trained import clashes
from jhu_robust.recipe.graph.models import PlannedModels
from jhu_robust.recipe.graph.pretrained_models import PretrainedModel, assembled, decoding_problems
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.settings import part
from jhu_robust.system.pretrained import Pretrained
from jhu_robust.system.probe import Shape
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.text.settings import TextStages
from jhu_robust.training.tuning import Tune
from jhu_robust.workflow import Input, Role, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class TunedNode(ContinuedNode):
    @cached_property
    def pretrained(self) -> PretrainedModel:
        origin = self.parents[0].pretrained
        assert origin
        return origin

    @property
    def has_weights(self) -> bool:
        return False

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return Pretrained.abilities

    @property
    def engine(self) -> str:
        return PretrainedEngine.name

    @property
    def text_stages(self) -> TextStages:
        return TextStages(tokenizer="none")

    @property
    def vocabulary(self) -> object:
        return self.pretrained.options

    @property
    def shape(self) -> Shape:
        model, vocabulary = self.pretrained.size
        return Shape(model, self.section.training, vocabulary, vocabulary)

    def translator_versions(self) -> dict[str, str]:
        return Pretrained.library_versions()

    def input_problems(self) -> Iterator[Problem]:
        if not any(any(each.input_problems()) for each in self.lineage[1:]) and self.pretrained.is_chat:
            yield Problem(
                (*self.key, "continue_from"), "names a chat model. Only an encoder-decoder can be trained."
            )

    def engine_problems(self, key: Key) -> Iterator[Problem]:
        return decoding_problems(self)

    def setting_problems(self, key: Key) -> Iterator[Problem]:
        yield from clashes(key, self.section)
        if self.section.training.optimizer == "muon":
            yield Problem(
                (*key, "training", "optimizer"), "`muon` is for Sockeye. A pretrained model needs `adam`."
            )
        if self.section.training.sampling:
            yield Problem(
                (*key, "training", "sampling"), "is for Sockeye. A pretrained model keeps its tokenizer."
            )

    def plan_models(self, plans: "SystemPlans") -> PlannedModels:
        start, section, options = self.parents[0].plan_weights(plans), self.section, self.pretrained.options
        fields: dict[str, Any] = {
            "name": f"train {self.step_name}",
            "role": Role("train", self.step_name.partition(" to checkpoint")[0]),
            "engine": self.engine,
            "text": start,
            "model": ModelSettings(max_length=MOST_TOKENS),
            "training": part(section.training, TrainingSettings),
            "stopping": part(section.training, StoppingSettings),
            "pair": str(self.pair),
            "prompting": options.prompting,
            "lora_rank": section.training.lora_rank,
            "harden": self.harden and self.harden.for_training(),
            **plans.texts_of(self).raw_training_data(
                section, self.mixed_in, bool(self.harden and self.harden.spans)
            ),
        }
        trained = self._outcome(
            Tune(**fields), plans.texts_of(self).stored(self.name, self.text_stages, start)
        )
        return self._interpolated(plans, start, trained) if section.interpolate else trained

    def plan_weights(self, plans: "SystemPlans") -> Input:
        return plans.models_of(self).folders[0]

    def plan(self, plans: "SystemPlans") -> Step:
        return assembled(self, self.plan_weights(plans), is_tuned=True)
