"""The whole plan of a recipe: each result, and where it belongs."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from pathlib import Path

from jhu_robust.evaluation.results import CollectResults
from jhu_robust.evaluation.selection import BEST, ChooseBest
from jhu_robust.metrics.registry import metric_info
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.plan.planned import PlannedSystem
from jhu_robust.recipe.plan.search import SearchOutcome, SearchPlan
from jhu_robust.recipe.plan.search_recipes import BEST_RECIPE, TRIALS_LIST, best_recipe, trials_list
from jhu_robust.recipe.plan.studies import StudiesPlan
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.stored import portable, with_systems
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.report.steps import EXHIBITS, REPORT_FILE, WriteReport
from jhu_robust.results.run import RESULTS_FILE
from jhu_robust.search.history import Facts, History
from jhu_robust.submission.steps import Package, PackageWithTermList
from jhu_robust.workflow import Bundle, Decision, Input, Step
from jhu_robust.workflow.step import text_file


class Plan:
    """`history` is that of the run's search, if it has had one."""

    def __init__(self, plans: SystemPlans, submissions: Path, history: History | None = None) -> None:
        recipe, graph = plans.recipe, plans.graph
        self._recipe, self._submissions_folder = recipe, submissions.absolute()
        self._plans, self._corpora, self._held_out = plans, plans.corpora, plans.held_out
        self.submissions = [
            self._submissions_folder / f for name in recipe.submissions for f in self._files(name)
        ]
        self.targets: dict[Path, Input] = {
            Path("sources", f"{name}.{recipe.languages.source}"): self._corpora.submission_source(name).text
            for name in recipe.submissions
        }
        if recipe.needs_kytea:
            self.targets[Path("kytea")] = self._corpora.kytea
        fixed = graph.fixed_systems
        self._studies = StudiesPlan(plans) if recipe.studies else None
        self.search = None
        if recipe.search.enabled:
            history = history or History(Facts({}, {}))
            self.search = SearchPlan(plans, history, lambda found: self._after_search(fixed, found))
        rest = self.search.root if self.search else self._rest(graph, fixed, None)
        self.targets[Path()] = Bundle.of(self._early(), Bundle(self._tested(map(plans.named, fixed))), rest)

    def _after_search(self, fixed: list[str], search: SearchOutcome) -> Input:
        repeat = text_file(TRIALS_LIST, trials_list(self._recipe, search.trials))
        rest = self._rest(search.graph, [*fixed, *search.systems], search)
        return Bundle({Path(TRIALS_LIST): repeat}, (rest,))

    def _rest(self, graph: Graph, names: list[str], search: SearchOutcome | None) -> Input:
        if self._studies:
            return self._studies.then(
                graph, lambda grown, made, found: self._outcome(grown, names + made, search, found)
            )
        return self._outcome(graph, names, search, None)

    def _early(self) -> Bundle:
        """Gives what lies behind a decision, yet can start at once and belongs in a dry run."""
        corpora = self._corpora
        helpers = (corpora.helper(each).folder for _, each in self._plans.graph.helpers())
        selections = map(corpora.selection, self._recipe.filtered)
        steps = Bundle.requiring(*corpora.read.values(), *corpora.cleaned.values(), *helpers, *selections)
        return Bundle.of(steps, self._studies.early()) if self._studies else steps

    def _tested(self, systems: Iterable[PlannedSystem]) -> dict[Path, Input]:
        return {place: each for system in systems for place, each in self._held_out.tested(system).items()}

    def _outcome(
        self, graph: Graph, names: list[str], search: SearchOutcome | None, studies: Step | None
    ) -> Bundle:
        systems = {name: self._plans.of(graph.systems[name]) for name in names}
        candidates = [systems[name] for name in graph.candidates_for_best(list(systems))]
        choice = ChooseBest(
            "choose the best system",
            _summaries({each.name: self._held_out.validation(each) for each in candidates}),
            self._held_out.scores_that_choose(candidates),
        )
        results = self._results(systems, choice, search, studies) / RESULTS_FILE
        report = WriteReport("write the report", results)
        best = Decision(choice, lambda found: systems[found["system"]].folder, "copy the best system")
        targets = self._tested(systems.values()) | self._held_out.scored_sets()
        targets |= {
            Path("systems", BEST): best,
            Path(RESULTS_FILE): results,
            Path(REPORT_FILE): report / REPORT_FILE,
            Path(EXHIBITS): report / EXHIBITS,
        }
        if search:
            targets[Path(BEST_RECIPE)] = Decision(
                choice, lambda found: text_file(BEST_RECIPE, best_recipe(search, found["system"])), ""
            )
        for name in self._recipe.submissions:
            targets |= self._submit(name, systems, choice)
        return Bundle(targets)

    def _results(
        self,
        systems: dict[str, PlannedSystem],
        choice: ChooseBest,
        search: SearchOutcome | None,
        studies: Step | None,
    ) -> Step:
        recipe, held_out, corpora = self._recipe, self._held_out, self._corpora.read
        baseline, planned = recipe.scoring.baseline or next(iter(systems)), list(systems.values())
        nodes = {name: system.node for name, system in systems.items()}
        validated = (each for each in planned if each.node.covers(recipe.validation.roles))
        scores_of, selection = self._corpora.scores, self._corpora.selection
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
            cleaned=_summaries(self._corpora.cleaned),
            distilled=_summaries(self._corpora.translated) or None,
            trainings=_summaries({each.name: each.training for each in planned}),
            validations=_summaries({each.name: held_out.validation(each) for each in validated}),
            choice=choice,
            tests={name: corpora[name] for name in recipe.tests.roles},
            scores=_summaries(
                {test: held_out.scores(test, planned, baseline) for test in recipe.tests.roles}
            ),
            translations={each.name: held_out.translation(each, "test") for each in planned},
            search=search.conclusion.summary_only() if search else None,
            kytea=self._corpora.kytea.summary_only() if recipe.needs_kytea else None,
            studies=studies and studies.summary_only(),
            filters={
                name: {"scores": scores_of(name).summary_only(), "selection": selection(name).summary_only()}
                for name in recipe.filtered
            },
            labels={name: label for name, node in nodes.items() if (label := node.section.label)},
            against={name: _compared_with(node, nodes) or baseline for name, node in nodes.items()},
            published=recipe.published.model_dump() if recipe.published else None,
            interpolations=_summaries({each.name: each.interpolation for each in planned}) or None,
            cards=held_out.cards(systems, choice),
            metrics=tuple(map(metric_info, recipe.further_metrics(*recipe.tests.roles))),
            by_metric=choice.by_metric,
            speeds=held_out.speeds(planned),
            seeds=tuple(map(tuple, seed_groups(nodes.values()))),
        )

    def _files(self, name: str) -> tuple[str, ...]:
        formats = dict.fromkeys(self._recipe.submissions[name].formats)
        return tuple(f"{self._recipe.run_name}.{name}.{suffix}" for suffix in formats)

    def _submit(self, name: str, systems: dict[str, PlannedSystem], choice: Step) -> dict[Path, Input]:
        settings, files = self._recipe.submissions[name], self._files(name)
        source, source_name, _, segments = self._corpora.submission_source(name)
        term_list = settings.term_list
        step: Callable[..., Step] = (
            partial(PackageWithTermList, term_list=term_list) if term_list else Package
        )

        def package(system: PlannedSystem) -> Input:
            translation = self._held_out.translate(system, name, {name: segments}) / name
            recipe = with_systems(portable(self._plans.graph), self._held_out.found_settings(system))
            return step(
                f"package {name}",
                system.folder,
                source,
                source_name,
                translation,
                files,
                settings.name,
                json.dumps(recipe),
                settings.allow,
            )

        placeholder = f"translate and package {name} with the best system"
        with_best = Decision(choice, lambda best: package(systems[best["system"]]), placeholder)
        packaged = with_best if settings.system == BEST else package(systems[settings.system])
        return {
            self._submissions_folder / published: packaged / published
            for file in files
            for published in (file, f"{file}.manifest.json")
        }


def _summaries(steps: Mapping[str, Step | None]) -> dict[str, Input]:
    return {name: step.summary_only() for name, step in steps.items() if step}


def _compared_with(node: SystemNode, scored: Collection[str]) -> str | None:
    """Gives the system among `scored` that this one is meant to improve on."""
    section = node.section
    origin = section.continue_from or section.distil_from or section.based_on
    found = next((name for name in (section.against, origin) if name in scored), None)
    return found if found or origin or not node.parents else _compared_with(node.parents[0], scored)


def seed_groups(systems: Iterable[SystemNode]) -> list[list[str]]:
    """Finds repeats of one experiment, which differ only in a `training.seed` of theirs or their origins'."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for system in systems:
        groups[_settings(system, with_seed=False)].setdefault(_settings(system, with_seed=True), system.name)
    return [list(group.values()) for group in groups.values() if len(group) > 1]


def _settings(system: SystemNode, with_seed: bool) -> str:
    section, origins = system.section, [system.teacher] if system.teacher else system.parents
    # An origin counts by its settings, not by its name.
    names = {section.kind} if origins and section.kind in SystemSection.model_fields else set()
    own = section.model_dump(mode="json", exclude={"label", "optional", "against", *names})
    if not with_seed:
        del own["training"]["seed"]
    return json.dumps([section.kind, own, [_settings(each, with_seed) for each in origins]], sort_keys=True)
