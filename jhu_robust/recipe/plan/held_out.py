"""The steps that translate and score a system's validation and test sets."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.evaluation.selection import VALIDATION_FILE, Validate
from jhu_robust.evaluation.test_sets import Translate, TranslateForChoice
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.stored import SETTINGS_FILE, settings_text
from jhu_robust.search.steps import FAILURE
from jhu_robust.workflow import Decision, Input, Step
from jhu_robust.workflow.text_step import text_file


class HeldOutPlans:
    def __init__(self, recipe: Recipe, systems: SystemPlans) -> None:
        self._recipe, self._systems = recipe, systems
        self._sets = {"validation": recipe.validation.roles, "test": recipe.tests.roles}
        self.kytea = systems.kytea if recipe.scoring.needs_kytea(recipe.languages.target) else None
        interpolates = any(system.interpolate for system in recipe.systems.values())
        self._trains_on_choices = recipe.search.enabled or bool(recipe.studies) or interpolates
        self.translation = cache(self._translate_sets)
        self.validation = cache(self._validate)
        self._settings = cache(self._settings_file)

    def validated(self, system: str) -> dict[Path, Input]:
        """Where the system and its validation results are published."""
        stored = {**self._settings(system), Path("systems", system): self._systems.system(system)}
        if not self._systems.graph.systems[system].covers(self._sets["validation"]):
            return stored
        return {
            **stored,
            Path("outputs", system, VALIDATION_FILE): self.validation(system) / VALIDATION_FILE,
            **self._outputs(system, "validation"),
        }

    def tested(self, system: str) -> dict[Path, Input]:
        """The same, and its translations of the test sets."""
        return self.validated(system) | self._outputs(system, "test")

    def translate(
        self, system: str, what: str, sources: dict[str, Input], step: type[Translate] = Translate
    ) -> Step:
        folder, versions = (
            self._systems.system(system),
            self._systems.graph.systems[system].decoder_versions(),
        )
        return step(f"translate {what} with {system}", folder, sources, versions)

    def validation_or_failure(self, trial: str) -> Input:
        """Its validation's summary, or its training's if that failed."""
        return self.unless_failed(trial, self.validation(trial), None).summary_only()

    def unless_failed(self, trial: str, planned: Input, otherwise: Input | None) -> Input:
        training = self._systems.models(trial).training
        assert training
        failed = otherwise or training
        return Decision(training, lambda result: failed if FAILURE in result else planned, "score the trials")

    def found_settings(self, system: str) -> dict[str, Any]:
        """The sections that a search has given to a system, and to those that it is built on."""
        lineage = self._systems.graph.systems[system].lineage if self._recipe.search.enabled else []
        is_written = self._recipe.systems.get
        return {n.name: n.section.written() for n in reversed(lineage) if n.section is not is_written(n.name)}

    def _settings_file(self, system: str) -> dict[Path, Input]:
        if not (found := self.found_settings(system)):
            return {}
        return {
            Path("outputs", system, SETTINGS_FILE): text_file(
                f"the settings of {system}", settings_text(found)
            )
        }

    def _outputs(self, system: str, use: str) -> dict[Path, Input]:
        step, language = self.translation(system, use), self._recipe.languages.target
        return {Path("outputs", system, f"{name}.{language}"): step / name for name in self._sets[use]}

    def _sides(self, sets: Iterable[str], side: str) -> dict[str, Input]:
        return {name: self._systems.corpora.read[name] / side for name in sets}

    def _translate_sets(self, system: str, use: str) -> Step:
        step = TranslateForChoice if use == "validation" and self._trains_on_choices else Translate
        return self.translate(system, f"{use} sets", self._sides(self._sets[use], SOURCE), step)

    def _validate(self, system: str) -> Step:
        sets, scoring = self._recipe.validation, self._recipe.scoring
        return Validate(
            f"validate {system}",
            references=self._sides(sets.roles, TARGET),
            hypotheses={name: self.translation(system, "validation") / name for name in sets.roles},
            roles=sets.roles,
            choose_on=scoring.choose_on or sets.in_domain or sets.general,
            tokenize=scoring.tokenize,
            kytea=self.kytea,
        )
