"""The whole plan of a recipe: each result, and where it belongs."""

import json
from pathlib import Path

from jhu_robust.evaluation.results import CollectResults
from jhu_robust.evaluation.selection import BEST, ChooseBest
from jhu_robust.metrics.registry import metric_info
from jhu_robust.recipe.graph.kinds.trained import TrainingNode
from jhu_robust.recipe.graph.seeds import seed_groups
from jhu_robust.recipe.plan.card import card_plan
from jhu_robust.recipe.plan.held_out import HeldOutPlans
from jhu_robust.recipe.plan.search import SearchOutcome, SearchPlan
from jhu_robust.recipe.plan.search_recipes import BEST_RECIPE, TRIALS_LIST, best_recipe, trials_list
from jhu_robust.recipe.plan.studies import StudiesPlan
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.stored import with_systems
from jhu_robust.report.steps import EXHIBITS, REPORT_FILE, WriteReport
from jhu_robust.results.run import RESULTS_FILE
from jhu_robust.search.history import Facts, History
from jhu_robust.submission.steps import Package
from jhu_robust.workflow import Bundle, Decision, Input, Step
from jhu_robust.workflow.text_step import text_file


class Plan:
    """`history` is that of the run's search, if it has had one."""

    def __init__(self, recipe: Recipe, submissions: Path, history: History | None = None) -> None:
        self._recipe, self._submissions_folder = recipe, submissions.absolute()
        self._plans = SystemPlans(recipe, lambda name: self._held_out.validation(name))
        self._graph = self._plans.graph
        self._held_out: HeldOutPlans = HeldOutPlans(recipe, self._plans)
        self._sources = {name: self._plans.submission_source(name) for name in recipe.submissions}
        self.submissions = [
            self._submissions_folder / f for name in recipe.submissions for f in self._files(name)
        ]
        self.targets: dict[Path, Input] = {
            Path("sources", f"{name}.{recipe.languages.source}"): segments
            for name, (_, _, segments) in self._sources.items()
        }
        if recipe.needs_kytea:
            self.targets[Path("kytea")] = self._plans.kytea
        fixed = self._graph.fixed_systems
        self._studies = StudiesPlan(recipe, self._plans, self._held_out) if recipe.studies else None
        self.search = None
        if recipe.search.enabled:
            self.search = SearchPlan(
                recipe,
                self._plans,
                self._held_out,
                history or History(Facts({}, {})),
                lambda found: self._after_search(fixed, found),
            )
        rest = self.search.root if self.search else self._rest(fixed, None)
        self.targets |= {Path(): Bundle.of(self._early(), Bundle(self._systems(fixed)), rest)}

    def _after_search(self, fixed: list[str], search: SearchOutcome) -> Input:
        repeat = text_file(TRIALS_LIST, trials_list(self._recipe, search.trials))
        return Bundle({Path(TRIALS_LIST): repeat}, (self._rest([*fixed, *search.systems], search),))

    def _rest(self, systems: list[str], search: SearchOutcome | None) -> Input:
        if self._studies:
            return self._studies.then(lambda made, found: self._outcome([*systems, *made], search, found))
        return self._outcome(systems, search, None)

    def _early(self) -> Bundle:
        """What lies behind a decision, yet can start at once and belongs in a dry run."""
        corpora, filtered = self._plans.corpora, self._recipe.filtered
        scorers = [step for name in filtered[:1] for step in corpora.scorers(name) if isinstance(step, Step)]
        selections = map(corpora.selection, filtered)
        steps = Bundle.requiring(*corpora.read.values(), *corpora.cleaned.values(), *scorers, *selections)
        return Bundle.of(steps, self._studies.early()) if self._studies else steps

    def _systems(self, names: list[str]) -> dict[Path, Input]:
        targets: dict[Path, Input] = {}
        for name in names:
            targets |= self._held_out.tested(name)
        return targets

    def _outcome(self, systems: list[str], search: SearchOutcome | None, studies: Step | None) -> Bundle:
        systems = list(dict.fromkeys(systems))
        candidates = self._graph.candidates_for_best(systems)
        choice = ChooseBest(
            "choose the best system",
            _summaries({name: self._held_out.validation(name) for name in candidates}),
            self._held_out.scores_that_choose(candidates),
        )
        results = (
            self._results(systems, choice, search.conclusion if search else None, studies) / RESULTS_FILE
        )
        report = WriteReport("write the report", results)
        targets = (
            self._systems(systems)
            | self._held_out.scored_sets()
            | {
                Path("systems", BEST): Decision(
                    choice, lambda best: self._plans.system(best["system"]), "copy the best system"
                ),
                Path(RESULTS_FILE): results,
                Path(REPORT_FILE): report / REPORT_FILE,
                Path(EXHIBITS): report / EXHIBITS,
            }
        )
        if search:
            targets[Path(BEST_RECIPE)] = Decision(
                choice,
                lambda best: text_file(BEST_RECIPE, best_recipe(self._graph, search, best["system"])),
                "",
            )
        for name in self._recipe.submissions:
            targets |= self._submit(name, choice)
        return Bundle(targets)

    def _results(
        self, systems: list[str], choice: ChooseBest, search: Step | None, studies: Step | None
    ) -> Step:
        recipe, corpora = self._recipe, self._plans.corpora.read
        translations = {name: self._held_out.translation(name, "test") for name in systems}
        baseline = recipe.scoring.baseline or systems[0]
        scores = {test: self._held_out.scores(test, translations, baseline) for test in recipe.tests.roles}
        nodes = {name: self._graph.systems[name] for name in systems}
        validations = {
            n: self._held_out.validation(n) for n in systems if nodes[n].covers(recipe.validation.roles)
        }
        models = {
            name: self._plans.models(name) for name, node in nodes.items() if isinstance(node, TrainingNode)
        }
        scores_of, selection = self._plans.corpora.scores, self._plans.corpora.selection
        return CollectResults(
            "collect the results",
            heading={
                "recipe": f"{recipe.name} ({recipe.variant})" if recipe.variant else recipe.name,
                "scale": recipe.scale,
                "pair": recipe.pair,
                "baseline": baseline,
            },
            systems={
                name: node.in_words + (", hardened" if node.harden else "") for name, node in nodes.items()
            },
            uses=recipe.uses,
            generated=tuple(name for name in corpora if recipe.corpora[name].generate),
            roles=recipe.tests.roles,
            corpora=_summaries(corpora),
            cleaned=_summaries(self._plans.corpora.cleaned),
            distilled=_summaries(self._plans.corpora.translated) or None,
            trainings=_summaries(
                {name: planned.training for name, planned in models.items() if planned.training}
            ),
            validations=_summaries(validations),
            choice=choice,
            tests={name: corpora[name] for name in recipe.tests.roles},
            scores=_summaries(scores),
            translations=dict(translations),
            search=search and search.summary_only(),
            kytea=self._plans.kytea.summary_only() if recipe.needs_kytea else None,
            studies=studies and studies.summary_only(),
            filters={
                name: {"scores": scores_of(name).summary_only(), "selection": selection(name).summary_only()}
                for name in recipe.filtered
            },
            labels={name: label for name, node in nodes.items() if (label := node.section.label)},
            against={name: node.compared_with(list(nodes)) or baseline for name, node in nodes.items()},
            published=recipe.published.model_dump() if recipe.published else None,
            interpolations=_summaries({n: m.interpolation for n, m in models.items() if m.interpolation})
            or None,
            cards=card_plan(recipe, self._plans, self._held_out, systems, choice),
            metrics=tuple(map(metric_info, recipe.scoring.further_metrics)),
            by_metric=choice.by_metric,
            speeds=self._held_out.speeds(list(nodes.values())),
            seeds=tuple(map(tuple, seed_groups(nodes.values()))),
        )

    def _files(self, name: str) -> tuple[str, ...]:
        formats = dict.fromkeys(self._recipe.submissions[name].formats)
        return tuple(f"{self._recipe.run_name}.{name}.{suffix}" for suffix in formats)

    def _submit(self, name: str, choice: Step) -> dict[Path, Input]:
        settings, files = self._recipe.submissions[name], self._files(name)
        source, source_name, segments = self._sources[name]

        def package(system: str) -> Input:
            translation = self._held_out.translate(system, name, {name: segments}) / name
            folder = self._plans.system(system)
            portable = json.dumps(
                with_systems(self._recipe.portable(), self._held_out.found_settings(system))
            )
            return Package(
                f"package {name}",
                folder,
                source,
                source_name,
                translation,
                files,
                settings.name,
                portable,
                settings.allow,
            )

        placeholder = f"translate and package {name} with the best system"
        with_best = Decision(choice, lambda best: package(best["system"]), placeholder)
        packaged = with_best if settings.system == BEST else package(settings.system)
        return {
            self._submissions_folder / published: packaged / published
            for file in files
            for published in (file, f"{file}.manifest.json")
        }


def _summaries(steps: dict[str, Step]) -> dict[str, Input]:
    return {name: step.summary_only() for name, step in steps.items()}
