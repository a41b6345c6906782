"""The whole plan of a recipe: each result, and where it belongs."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.engines import get_engine
from jhu_robust.evaluation.results import RESULTS_FILE, CollectResults
from jhu_robust.evaluation.selection import BEST, VALIDATION_FILE, ChooseBest, Validate
from jhu_robust.evaluation.test_sets import COPY_SOURCE, ScoreTest, Translate
from jhu_robust.metrics import ScoringSettings
from jhu_robust.recipe.schema import Recipe, part
from jhu_robust.recipe.system_plans import SystemPlans
from jhu_robust.report.steps import REPORT_FILE, WriteReport
from jhu_robust.submission.steps import Package, ReadSource
from jhu_robust.text.subwords import subword_package
from jhu_robust.text.tokenizers import tokenizer_packages
from jhu_robust.workflow import Decision, File, Input, Step, package_versions


class Plan:
    def __init__(self, recipe: Recipe, submissions: Path) -> None:
        self._recipe = recipe
        self._plans = SystemPlans(recipe)
        self.targets: dict[Path, Input] = {}
        self.submissions: list[Path] = []
        validations, translations = {}, {}
        for name in recipe.systems:
            self.targets[Path("systems", name)] = self._plans.system(name)
            validations[name] = self._validate(name)
            translations[name] = self._translate_sets(name, "test", recipe.tests.roles)
        self._choice = ChooseBest("choose the best system", _summaries(validations))
        self.targets[Path("systems", BEST)] = self._with_best(self._plans.system, "copy the best system")
        results = self._results(validations, translations) / RESULTS_FILE
        self.targets[Path(RESULTS_FILE)] = results
        self.targets[Path(REPORT_FILE)] = WriteReport("write the report", results) / REPORT_FILE
        for name in recipe.submissions:
            self._submit(name, submissions)

    def _with_best(self, plan_for: Callable[[str], Input], placeholder: str) -> Input:
        return Decision(self._choice, lambda choice: plan_for(choice["system"]), placeholder)

    def _translate(self, system: str, what: str, sources: dict[str, Input]) -> Step:
        decoding, text = self._recipe.systems[system].decoding, self._plans.models(system).text.stages
        exported = self._plans.is_exported(system) and decoding.backend != "sockeye"
        versions = get_engine("ctranslate2" if exported else self._recipe.engine).tools()
        versions |= package_versions(*tokenizer_packages(text.tokenizer), subword_package(text.subwords))
        name = f"translate {what} with {system}"
        return Translate(name, self._plans.system(system), sources, versions)

    def _translate_sets(self, system: str, use: str, sets: Iterable[str]) -> Step:
        step = self._translate(
            system, f"{use} sets", {name: self._plans.corpora[name] / SOURCE for name in sets}
        )
        for name in sets:
            self.targets[Path("outputs", system, f"{name}.{self._recipe.languages.target}")] = step / name
        return step

    def _validate(self, system: str) -> Step:
        sets, scoring = self._recipe.validation, self._recipe.scoring
        translated = self._translate_sets(system, "validation", sets.roles)
        step = Validate(
            f"validate {system}",
            references={name: self._plans.corpora[name] / TARGET for name in sets.roles},
            hypotheses={name: translated / name for name in sets.roles},
            roles=sets.roles,
            choose_on=scoring.choose_on or sets.in_domain or sets.general,
            tokenize=scoring.tokenize,
        )
        self.targets[Path("outputs", system, VALIDATION_FILE)] = step / VALIDATION_FILE
        return step

    def _results(self, validations: dict[str, Step], translations: dict[str, Step]) -> Step:
        recipe, corpora = self._recipe, self._plans.corpora
        baseline = recipe.scoring.baseline or next(iter(recipe.systems))
        scores: dict[str, Step] = {}
        for test in recipe.tests.roles:
            hypotheses = {COPY_SOURCE: corpora[test] / SOURCE} | {
                n: s / test for n, s in translations.items()
            }
            settings = part(recipe.scoring, ScoringSettings)
            scores[test] = ScoreTest(f"score {test}", corpora[test] / TARGET, hypotheses, baseline, settings)
        models = {name: self._plans.models(name) for name in recipe.systems}
        return CollectResults(
            "collect the results",
            heading={"recipe": recipe.name, "scale": recipe.scale, "pair": recipe.pair, "baseline": baseline},
            systems={name: planned.in_words for name, planned in models.items()},
            uses=recipe.uses,
            generated=tuple(name for name in corpora if recipe.corpora[name].generate),
            roles=recipe.tests.roles,
            corpora=_summaries(corpora),
            cleaned=_summaries(dict(self._plans.cleaned)),
            trainings=_summaries(
                {name: planned.training for name, planned in models.items() if planned.training}
            ),
            validations=_summaries(validations),
            choice=self._choice,
            tests={name: corpora[name] for name in recipe.tests.roles},
            scores=_summaries(scores),
            translations=dict(translations),
        )

    def _submit(self, name: str, folder: Path) -> None:
        recipe, settings = self._recipe, self._recipe.submissions[name]
        if settings.source:
            source: Input = File(settings.source)
            source_name = settings.source.name
            segments = (
                ReadSource(f"read the source of {name}", recipe.languages, source, source_name) / SOURCE
            )
        else:
            source = segments = self._plans.corpora[settings.corpus or ""] / SOURCE
            source_name = f"{settings.corpus}.txt"
        self.targets[Path("sources", f"{name}.{recipe.languages.source}")] = segments
        files = tuple(f"{recipe.run_name}.{name}.{suffix}" for suffix in dict.fromkeys(settings.formats))

        def package(system: str) -> Input:
            translation = self._translate(system, name, {name: segments}) / name
            folder, portable = self._plans.system(system), json.dumps(recipe.portable())
            return Package(
                f"package {name}", folder, source, source_name, translation, files, settings.name, portable
            )

        placeholder = f"translate and package {name} with the best system"
        packaged = (
            self._with_best(package, placeholder) if settings.system == BEST else package(settings.system)
        )
        for file in files:
            self.submissions.append(folder.absolute() / file)
            for published in (file, f"{file}.manifest.json"):
                self.targets[folder.absolute() / published] = packaged / published


def _summaries(steps: dict[str, Step]) -> dict[str, Input]:
    return {name: step.summary_only() for name, step in steps.items()}
