"""Any other key: a translator from the registry, which its options and its members describe fully."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.errors import JhuRobustError
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Key, Problem
from jhu_robust.settings import Settings
from jhu_robust.system.description import member_folder, option_file
from jhu_robust.system.kinds import TRANSLATORS, file_options
from jhu_robust.system.translator import Translator, TranslatorAbility
from jhu_robust.training.storing import StoreTranslator
from jhu_robust.workflow import File, Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class RegisteredNode(SystemNode):
    @property
    def can_be_reversed(self) -> bool:  # type: ignore[override]
        return self._translator.can_be_reversed

    @property
    def runs_commands(self) -> bool:
        return self._translator.runs_commands

    @property
    def parent_names(self) -> Sequence[str]:
        return self._translator.member_names(self.section.options())

    @property
    def files(self) -> dict[Key, Path]:
        return {
            (self.section.kind, name): file for name, file in file_options(self.section.options()).items()
        }

    @property
    def in_words(self) -> str:
        members = f" over {', '.join(self.parent_names)}" if self.parent_names else ""
        return f"{self.section.kind}{members}"

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return self._translator.abilities

    def input_problems(self) -> Iterator[Problem]:
        try:
            self._translator.tools(self._options)
        except JhuRobustError as error:
            yield Problem((*self.key, self.section.kind), str(error))

    def translator_versions(self) -> dict[str, str]:
        versions = {name: each for member in self.parents for name, each in member.decoder_versions().items()}
        return (
            versions | TRANSLATORS.package_version(self.section.kind) | self._translator.tools(self._options)
        )

    @property
    def _inherited_harden(self) -> None:
        """Each member is hardened on its own."""

    def plan(self, plans: "SystemPlans") -> Step:
        files = file_options(self._options)
        places = {name: option_file(name, file) for name, file in files.items()}
        description = self.description(
            kind=self.section.kind,
            pair=str(self.pair),
            options=self._options.model_dump(mode="json", by_alias=True) | places,
            members=len(self.parents),
            int8=self.decoding.int8 and "backends" in self.abilities,
        )
        parts: dict[str, Input] = {places[name]: File(file) for name, file in files.items()}
        parts |= {member_folder(index): plans.folder_of(each) for index, each in enumerate(self.parents)}
        return StoreTranslator(f"assemble {self.step_name}", description, parts)

    @cached_property
    def _translator(self) -> type[Translator]:
        return TRANSLATORS[self.section.kind]

    @cached_property
    def _options(self) -> Settings:
        pinned: Settings = self._translator.pinned(self.section.options())
        return pinned
