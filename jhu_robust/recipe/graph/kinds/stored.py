"""`folder`: a system that was made before."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.engines import ModelSettings
from jhu_robust.errors import InputError
from jhu_robust.files import stored_lines
from jhu_robust.recipe.graph.models import ModelsNode, PlannedModels
from jhu_robust.recipe.graph.pretrained_models import PretrainedModel
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.recipe.system_section import DecodingSection
from jhu_robust.system import System
from jhu_robust.system.description import DESCRIPTION_FILE, TEXT, model_folder
from jhu_robust.system.kinds import has_a_command
from jhu_robust.system.outputs import SETS
from jhu_robust.system.outside import is_from_outside
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.text.settings import HardenSettings, TextStages
from jhu_robust.training.storing import StoreTranslator
from jhu_robust.workflow import File, Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans

_DECODING_KEYS = ("tag", "keep_case", "rare_words")


class StoredNode(ModelsNode):
    """Sockeye models are taken apart, so that others can be built on them. Any other kind is copied whole."""

    can_be_reversed = False

    @property
    def files(self) -> dict[Key, Path]:
        return {("folder",): self._folder}

    @property
    def in_words(self) -> str:
        return f"the stored system {self._stored.name}"

    @property
    def runs_commands(self) -> bool:
        return has_a_command(self._stored.translator)

    @property
    def has_weights(self) -> bool:
        return not self._stored.description.kind

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return self._stored.translator.abilities

    @property
    def engine(self) -> str:
        return self._stored.description.engine

    @cached_property
    def models(self) -> tuple[ModelSettings, ...]:
        return self._stored.description.models

    @property
    def text_stages(self) -> TextStages:
        return self._stored.text.stages if self.has_weights else TextStages(tokenizer="none")

    @property
    def vocabulary(self) -> object:
        return self._stored.text.checksums()

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        sides = self._stored.text.source, self._stored.text.target
        source, target = (sum(1 for _ in stored_lines(side.vocabulary_file)) for side in sides)
        return source, target

    def input_problems(self) -> Iterator[Problem]:
        key, folder = (*self.key, "folder"), self._folder
        try:
            if is_from_outside(folder):
                yield Problem(key, f"{folder} is a model of Transformers. Name it as `pretrained`.")
            elif self._stored.pair != self.pair:
                yield Problem(key, f"{folder} translates {self._stored.pair}, not {self.pair}.")
            elif self._stored.description.combination:
                yield Problem(
                    key,
                    f"{folder} is a combination. Make each of its `members` a system, and `combine` those.",
                )
        except InputError as error:
            yield Problem(key, str(error))

    def problems(self) -> Iterator[Problem]:
        return super().problems() if self.has_weights else iter(())

    def translator_versions(self) -> dict[str, str]:
        return super().translator_versions() if self.has_weights else self._stored.versions()

    def plan_models(self, plans: "SystemPlans") -> PlannedModels:
        text = plans.texts_of(self).stored(self.name, self.text_stages, File(self._folder / TEXT))
        return PlannedModels(
            text, tuple(File(self._folder / model_folder(n)) for n in range(len(self.models)))
        )

    @property
    def pretrained(self) -> PretrainedModel | None:
        is_pretrained = self._stored.description.kind == "pretrained"
        return PretrainedModel(self._stored.translator.options) if is_pretrained else None

    @property
    def only_sets(self) -> set[str] | None:
        if self._stored.translator.translates_any_text:
            return None
        return {folder.name for folder in (self._folder / SETS).iterdir()}

    def plan_weights(self, plans: "SystemPlans") -> Input:
        assert self.pretrained
        return plans.pretrained_files(self.pretrained, self.pair)

    def plan(self, plans: "SystemPlans") -> Step:
        if self.has_weights:
            return super().plan(plans)
        kept = ("kind", "pair", "options", "members", "int8")
        stored = {key: value for key, value in self._stored.description if key in kept}
        contents = sorted(path for path in self._folder.glob("[!.]*") if path.name != DESCRIPTION_FILE)
        parts: dict[str, Input] = {path.name: File(path) for path in contents}
        return StoreTranslator(f"assemble {self.step_name}", self.description(**stored), parts)

    @property
    def _folder(self) -> Path:
        assert self.section.folder
        return self.section.folder

    @cached_property
    def _stored(self) -> System:
        return System(self._folder)

    @property
    def _inherited_harden(self) -> HardenSettings | None:
        return self._stored.description.harden

    @property
    def decoding(self) -> DecodingSection:
        """It keeps the settings that it was made with, but for those that the recipe states."""
        stored, own = self._stored.description, self.section.decoding
        made_with = dict(stored.decoding) | {key: getattr(stored, key) for key in _DECODING_KEYS}
        return DecodingSection.model_validate(made_with | own.model_dump(exclude_unset=True))
