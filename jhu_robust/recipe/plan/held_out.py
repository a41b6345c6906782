"""The steps that translate and score a system's validation and test sets."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.evaluation.selection import VALIDATION_FILE, ScoreCandidates, Validate
from jhu_robust.evaluation.test_sets import (
    COPY_SOURCE,
    TESTS,
    VALIDATION,
    ScoreTest,
    TimeTranslation,
    Translate,
)
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.registry import METRICS
from jhu_robust.recipe.graph.system import SystemNode
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.stored import SETTINGS_FILE, settings_text
from jhu_robust.results.scores import Breakdown
from jhu_robust.settings import part
from jhu_robust.training.train import FAILURE
from jhu_robust.workflow import Decision, Input, Step
from jhu_robust.workflow.text_step import text_file


class HeldOutPlans:
    def __init__(self, recipe: Recipe, systems: SystemPlans) -> None:
        self._recipe, self._systems = recipe, systems
        self._sets = {"validation": recipe.validation.roles, "test": recipe.tests.roles}
        self.kytea = systems.kytea if recipe.scoring.needs_kytea(recipe.languages.target) else None
        self._choose_on = recipe.scoring.choose_on or recipe.validation.in_domain or recipe.validation.general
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
        self, system: str, what: str, sources: dict[str, Input], only_chooses: bool = False
    ) -> Step:
        versions = self._systems.graph.systems[system].decoder_versions()
        return Translate(
            f"translate {what} with {system}", self._systems.system(system), sources, versions, only_chooses
        )

    def scored_sets(self) -> dict[Path, Input]:
        """Where the validation and test sets are published, as they were translated and scored."""
        return {
            Path(folder, f"{name}.{language}"): text
            for use, folder in (("validation", VALIDATION), ("test", TESTS))
            for side, language in zip((SOURCE, TARGET), self._recipe.languages, strict=True)
            for name, text in self._sides(self._sets[use], side).items()
        }

    def scores(self, test: str, translations: dict[str, Step], baseline: str) -> Step:
        scoring, settings, corpora = self._recipe.scoring, self._recipe.corpora[test], self._systems.corpora
        listed: dict[Breakdown, object] = {"domain": settings.domains, "noise": settings.noise}
        by = tuple(dict.fromkeys([*(kind for kind, file in listed.items() if file), *scoring.by]))
        corpus, metrics = corpora.read[test], scoring.further_metrics
        return ScoreTest(
            f"score {test}",
            corpus / TARGET,
            {COPY_SOURCE: corpus / SOURCE} | {name: step / test for name, step in translations.items()},
            baseline,
            part(scoring, ScoringSettings),
            self.kytea,
            metrics,
            corpus / SOURCE if by or any(METRICS[name].needs_sources for name in metrics) else None,
            self._recipe.languages if by else None,
            by,
            corpora.labels(test) if set(by) - {"length"} else None,
        )

    def scores_that_choose(self, systems: list[str]) -> Input | None:
        """There are none where BLEU chooses, which every validation has."""
        scoring = self._recipe.scoring
        if scoring.choose_by == "bleu":
            return None
        return ScoreCandidates(
            f"score the validation sets by {scoring.choose_by}",
            scoring.choose_by,
            {name: self._systems.corpora.ready(name) for name in self._choose_on},
            {name: self.translation(name, "validation") for name in systems},
            part(scoring, ScoringSettings),
            self.kytea,
        ).summary_only()

    def speeds(self, systems: list[SystemNode]) -> dict[str, Input] | None:
        """Only a run with a student is timed. A command is not, since each call may cost money."""
        if not any(system.rests_on_a_student for system in systems):
            return None
        sources = self._systems.corpora.read[next(iter(self._sets["test"]))] / SOURCE
        return {
            node.name: TimeTranslation(
                f"time {node.name}", self._systems.folder_of(node), sources, node.decoder_versions()
            ).summary_only()
            for node in systems
            if node.only_sets is None and not any(each.runs_commands for each in node.lineage)
        }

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
        lineage = self._systems.graph.systems[system].with_origins if self._recipe.search.enabled else []
        is_written = self._recipe.systems.get
        return {n.name: n.in_force() for n in reversed(lineage) if n.section is not is_written(n.name)}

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
        return {name: self._systems.corpora.ready(name) / side for name in sets}

    def _translate_sets(self, system: str, use: str) -> Step:
        return self.translate(
            system, f"{use} sets", self._sides(self._sets[use], SOURCE), use == "validation"
        )

    def _validate(self, system: str) -> Step:
        sets, scoring = self._recipe.validation, self._recipe.scoring
        first = self._systems.graph.systems[system].first_stage.name
        return Validate(
            f"validate {system}",
            references=self._sides(sets.roles, TARGET),
            hypotheses={name: self.translation(system, "validation") / name for name in sets.roles},
            roles=sets.roles,
            choose_on=self._choose_on,
            tokenize=scoring.tokenize,
            kytea=self.kytea,
            first_stage=None if first == system else self.validation(first).summary_only(),
            max_general_loss=scoring.max_general_loss,
        )
