"""The steps that translate and score a system's validation and test sets, and that measure it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jhu_robust.corpus.catalogue.fetching import member_files
from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.evaluation.card import CompareCards, MeasureCard
from jhu_robust.evaluation.phemt import ChoosePhemtRows, MeasurePhemt, PhemtChoice, phemt_listing
from jhu_robust.evaluation.selection import BEST, VALIDATION_FILE, ScoreCandidates, Validate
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
from jhu_robust.metrics.terms import TERMS
from jhu_robust.recipe.plan.corpora import CorpusPlans
from jhu_robust.recipe.plan.planned import PlannedSystem
from jhu_robust.recipe.stored import SETTINGS_FILE, settings_text
from jhu_robust.results.scores import Breakdown
from jhu_robust.settings import part
from jhu_robust.training.train import FAILURE
from jhu_robust.workflow import Decision, Input, Step
from jhu_robust.workflow.step import text_file


class HeldOutPlans:
    def __init__(self, corpora: CorpusPlans) -> None:
        recipe = corpora.recipe
        self._corpora, self._recipe = corpora, recipe
        self._sets = {"validation": recipe.validation.roles, "test": recipe.tests.roles}
        self.kytea = corpora.kytea if recipe.scoring.needs_kytea(recipe.languages.target) else None
        self.translation = cache(self._translate_sets)
        self.validation = cache(self._validate)
        self._settings = cache(self._settings_file)

    def validated(self, system: PlannedSystem) -> dict[Path, Input]:
        """Gives the system and its validation results, by where they are published."""
        targets = {**self._settings(system), Path("systems", system.name): system.folder}
        if system.node.covers(self._sets["validation"]):
            targets[Path("outputs", system.name, VALIDATION_FILE)] = self.validation(system) / VALIDATION_FILE
            targets |= self._outputs(system, "validation")
        return targets

    def tested(self, system: PlannedSystem) -> dict[Path, Input]:
        """The same, and its translations of the test sets."""
        return self.validated(system) | self._outputs(system, "test")

    def translate(
        self, system: PlannedSystem, what: str, sources: dict[str, Input], only_chooses: bool = False
    ) -> Step:
        return Translate(
            f"translate {what} with {system.name}", system.folder, sources, system.versions, only_chooses
        )

    def scored_sets(self) -> dict[Path, Input]:
        """Where the validation and test sets are published, as they were translated and scored."""
        return {
            Path(folder, f"{name}.{language}"): text
            for use, folder in (("validation", VALIDATION), ("test", TESTS))
            for side, language in zip((SOURCE, TARGET), self._recipe.languages, strict=True)
            for name, text in self._sides(self._sets[use], side).items()
        }

    def scores(self, test: str, systems: list[PlannedSystem], baseline: str) -> Step:
        scoring, settings, corpora = self._recipe.scoring, self._recipe.corpora[test], self._corpora
        listed: dict[Breakdown, object] = {"domain": settings.domains, "noise": settings.noise}
        by = tuple(dict.fromkeys([*(kind for kind, file in listed.items() if file), *scoring.by]))
        corpus, metrics = corpora.read[test], self._recipe.further_metrics(test)
        sources = corpora.to_score(test) if TERMS in metrics else corpus / SOURCE
        return ScoreTest(
            f"score {test}",
            corpus / TARGET,
            {COPY_SOURCE: corpus / SOURCE}
            | {each.name: self.translation(each, "test") / test for each in systems},
            baseline,
            part(scoring, ScoringSettings),
            self.kytea,
            metrics,
            sources if by or any(METRICS[name].needs_sources for name in metrics) else None,
            self._recipe.languages if by or TERMS in metrics else None,
            by,
            corpora.labels(test) if set(by) - {"length"} else None,
        )

    def scores_that_choose(self, systems: list[PlannedSystem]) -> Input | None:
        """There are none where BLEU chooses, which every validation has."""
        scoring = self._recipe.scoring
        if scoring.choose_by == "bleu":
            return None
        return ScoreCandidates(
            f"score the validation sets by {scoring.choose_by}",
            scoring.choose_by,
            {name: self._corpora.ready(name) for name in self._recipe.chooses_on},
            {each.name: self.translation(each, "validation") for each in systems},
            part(scoring, ScoringSettings),
            self.kytea,
        ).summary_only()

    def speeds(self, systems: list[PlannedSystem]) -> dict[str, Input] | None:
        """Only a run with a student is timed. A command is not, since each call may cost money."""
        if not any(each.node.rests_on_a_student for each in systems):
            return None
        sources = self._corpora.read[next(iter(self._sets["test"]))] / SOURCE
        return {
            each.name: TimeTranslation(
                f"time {each.name}", each.folder, sources, each.versions
            ).summary_only()
            for each in systems
            if each.node.only_sets is None and not any(node.runs_commands for node in each.node.lineage)
        }

    def cards(self, systems: dict[str, PlannedSystem], choice: Step) -> Input | None:
        """The best system stands in for one that a search has replaced. A left-out one is passed over."""
        recipe, card, corpora = self._recipe, self._recipe.card, self._corpora.read
        named = [
            n if n in systems else BEST for n in (card.systems if card else ()) if n not in recipe.left_out
        ]
        if not (card and named):
            return None
        test, rows = card.test or next(iter(recipe.tests.roles)), self._phemt_rows(card.phemt)

        @cache
        def measure(name: str) -> Step:
            return MeasureCard(
                f"measure the robustness of {name}",
                systems[name].folder,
                corpora[test],
                (corpora[card.raw], corpora[card.normalized]) if card.raw and card.normalized else (),
                self._corpora.misspellings,
                part(recipe.scoring, ScoringSettings),
                self.kytea,
                systems[name].versions,
                recipe.scoring.further_metrics if card.metrics is None else card.metrics,
                (self._corpora.to_translate(test), self._corpora.to_score(test))
                if recipe.has_terms(test)
                else (),
            )

        @cache
        def on_phemt(name: str) -> Step:
            assert rows
            return MeasurePhemt(
                f"measure {name} on PheMT", systems[name].folder, rows, systems[name].versions
            )

        def compare(best: str) -> Input:
            names = [best if each == BEST else each for each in named]
            return CompareCards(
                "compare the robustness cards",
                test,
                corpora[test],
                {name: measure(name) for name in names},
                {name: on_phemt(name) for name in names if rows},
                card.phemt or "test",
                part(recipe.scoring, ScoringSettings),
            ).summary_only()

        if BEST in named:
            return Decision(choice, lambda best: compare(best["system"]), "the robustness card")
        return compare(BEST)

    def _phemt_rows(self, choice: PhemtChoice) -> Input | None:
        """All systems get the same rows, so none is left in that any of them may have seen."""
        recipe, corpora = self._recipe, self._corpora
        if not (listing := phemt_listing(recipe.languages, choice, recipe.data)):
            return None
        # Text for a teacher to translate is stored with its sides swapped.
        seen = [corpora.cleaned.get(name) or corpora.ready(name, True) for name in recipe.learned_corpora]
        seen += map(corpora.ready, recipe.validation.roles)
        files = tuple(member_files(listing, recipe.data).values())
        return ChoosePhemtRows("choose the rows of PheMT", files, choice or "test", tuple(seen))

    def validation_or_failure(self, trial: PlannedSystem) -> Input:
        """Gives its validation's summary, or its training's if that failed."""
        return self.unless_failed(trial, self.validation(trial), None).summary_only()

    def unless_failed(self, trial: PlannedSystem, planned: Input, otherwise: Input | None) -> Input:
        assert trial.training
        failed = otherwise or trial.training
        return Decision(
            trial.training, lambda result: failed if FAILURE in result else planned, "score the trials"
        )

    def found_settings(self, system: PlannedSystem) -> dict[str, Any]:
        """Gives the sections that a search has given to a system, and to those that it is built on."""
        lineage = system.node.with_origins if self._recipe.search.enabled else []
        written = self._recipe.systems
        return {n.name: n.in_force() for n in reversed(lineage) if n.section is not written.get(n.name)}

    def _settings_file(self, system: PlannedSystem) -> dict[Path, Input]:
        if not (found := self.found_settings(system)):
            return {}
        file = text_file(f"the settings of {system.name}", settings_text(found))
        return {Path("outputs", system.name, SETTINGS_FILE): file}

    def _outputs(self, system: PlannedSystem, use: str) -> dict[Path, Input]:
        step, language = self.translation(system, use), self._recipe.languages.target
        return {Path("outputs", system.name, f"{name}.{language}"): step / name for name in self._sets[use]}

    def _sides(self, sets: Iterable[str], side: str) -> dict[str, Input]:
        return {name: self._corpora.ready(name) / side for name in sets}

    def _translate_sets(self, system: PlannedSystem, use: str) -> Step:
        sources = {name: self._corpora.to_translate(name) for name in self._sets[use]}
        return self.translate(system, f"{use} sets", sources, use == "validation")

    def _validate(self, system: PlannedSystem) -> Step:
        sets, scoring = self._recipe.validation, self._recipe.scoring
        return Validate(
            f"validate {system.name}",
            references=self._sides(sets.roles, TARGET),
            hypotheses={name: self.translation(system, "validation") / name for name in sets.roles},
            roles=sets.roles,
            choose_on=self._recipe.chooses_on,
            tokenize=scoring.tokenize,
            kytea=self.kytea,
            first_stage=self.validation(system.first_stage).summary_only() if system.first_stage else None,
            max_general_loss=scoring.max_general_loss,
        )
