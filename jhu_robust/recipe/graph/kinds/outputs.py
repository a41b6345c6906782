"""`outputs`: files of translations that were made elsewhere."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.problems import Key, Problem, unknown_names
from jhu_robust.system.outputs import SETS, ReadOutputs
from jhu_robust.system.translator import TranslatorAbility
from jhu_robust.training.storing import StoreTranslator
from jhu_robust.workflow import File, Input, Step

if TYPE_CHECKING:
    from jhu_robust.recipe.plan.systems import SystemPlans


class OutputsNode(SystemNode):
    can_be_reversed = False

    @property
    def in_words(self) -> str:
        return "translations made elsewhere"

    @property
    def abilities(self) -> frozenset[TranslatorAbility]:
        return frozenset()

    @property
    def files(self) -> dict[Key, Path]:
        return {("outputs", name): file for name, file in self.section.outputs.items()}

    @property
    def only_sets(self) -> set[str]:
        given, submissions = set(self.section.outputs), self.recipe.submissions.items()
        return given | {name for name, submission in submissions if submission.corpus in given}

    def problems(self) -> Iterator[Problem]:
        key, recipe = (*self.key, "outputs"), self.recipe
        sets = [name for name, use in recipe.uses.items() if use in ("validation", "test", "submission")]
        known = list(dict.fromkeys([*sets, *recipe.submissions]))
        yield from unknown_names(
            key, self.section.outputs, known, "test set, validation set or submission called"
        )
        for test in recipe.tests.roles:
            if test not in self.section.outputs:
                yield Problem(
                    key,
                    f"has no file for the test set '{test}'. "
                    "The table of scores needs a file for every test set.",
                )

    def translator_versions(self) -> dict[str, str]:
        return {}

    def plan(self, plans: "SystemPlans") -> Step:
        of_some_domains = {name for name, corpus in self.recipe.corpora.items() if corpus.domain}
        parts: dict[str, Input] = {
            f"{SETS}/{name}": ReadOutputs(
                f"read the outputs of {self.name} for {name}",
                self.pair,
                self.name,
                name,
                plans.sources(name),
                File(file),
                file.name,
                plans.corpora.labels(name) if name in of_some_domains else None,
            )
            for name, file in self.section.outputs.items()
        }
        description = self.description(kind="outputs", pair=str(self.pair))
        return StoreTranslator(f"assemble {self.step_name}", description, parts)
