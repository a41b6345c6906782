"""The studies of a recipe: first every system is tuned, and then the rest is planned."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.errors import EngineError
from jhu_robust.evaluation.domain_distance import MeasureDomains, choose_estimator
from jhu_robust.evaluation.noise_sensitivity import MeasureNoise
from jhu_robust.metrics import ScoringSettings
from jhu_robust.recipe.graph.studies import StudySystems, Variant
from jhu_robust.recipe.graph.trials import with_settings
from jhu_robust.recipe.plan.held_out import HeldOutPlans
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.plan.word_lists import word_list
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.settings import part
from jhu_robust.studies.settings import DomainStudy, NoiseStudy, VocabularyStudy
from jhu_robust.studies.steps import ChooseSettings, Gather, ReadMixtures, ScoreSeeds
from jhu_robust.text.noise import NATURAL, SYNTHETIC, NoiseKind
from jhu_robust.training.train import FAILURE
from jhu_robust.workflow import Bundle, Decision, Input, Step, Summary

Conclusion = Callable[[list[str], Step], Input]
"""Plans the rest of the run, from the names of the systems to score and the step that sums the studies up."""

_Levels = dict[NoiseKind, tuple[float, ...]]


class StudiesPlan:
    def __init__(self, recipe: Recipe, systems: SystemPlans, held_out: HeldOutPlans) -> None:
        self._studies = [_StudyPlan(recipe, name, systems, held_out) for name in recipe.studies]
        tunings = {name: step.summary_only() for each in self._studies for name, step in each.tunings.items()}
        self._tuned = Gather("gather the tuned settings", tunings)

    def early(self) -> Bundle:
        return Bundle.requiring(self._tuned, *(step for each in self._studies for step in each.early()))

    def then(self, conclusion: Conclusion) -> Input:
        def conclude(tuned: Summary) -> Input:
            names = [name for each in self._studies for name in each.adopt(tuned)]
            content = {"studies": tuple(each.findings(tuned) for each in self._studies)}
            return conclusion(names, Gather("gather the studies", content))

        return Decision(
            self._tuned, conclude, "further seeds, noised training, the measurements and the results"
        )


class _StudyPlan:
    def __init__(self, recipe: Recipe, template: str, systems: SystemPlans, held_out: HeldOutPlans) -> None:
        self._recipe, self._systems, self._held_out = recipe, systems, held_out
        self._made = StudySystems(recipe, template)
        self._settings, self._scoring = self._made.settings, part(recipe.scoring, ScoringSettings)
        self._variants = [*self._made.bases(), *self._made.depths()]
        self.tunings = {variant.name: self._tuning(variant) for variant in self._variants}
        self._distance = cache(self._measure_distance)

    def early(self) -> list[Step]:
        """What needs no system."""
        words = getattr(self._words, "whole", None)
        distance = self._settings.domains and self._distance(self._settings.domains)
        return [step for step in (words, distance) if isinstance(step, Step)]

    def adopt(self, tuned: Summary) -> list[str]:
        """Makes the chosen candidates systems, and what is built on them. Returns those to be scored."""
        names = []
        for variant in self._variants:
            tried, chosen = tuned[variant.name]["tried"], tuned[variant.name]["chosen"]
            if chosen is None and not variant.layers:
                raise EngineError(f"{variant.name} could not be trained. {tried[0][FAILURE]}")
            if chosen is not None:
                system = with_settings(variant.system, tried[chosen]["settings"])
                self._systems.add_trial(variant.name, system, is_paused=False)
                names.append(variant.name)
        for vocabulary in (None, *(variant.vocabulary for variant in self._made.bases())):
            base = self._systems.graph.systems[self._made.name(vocabulary)].section
            noised = self._made.noised(vocabulary, base)
            for name, system in (self._made.further_seeds(vocabulary, base) | noised).items():
                self._systems.graph.add(name, system)
            names += noised
        return names

    def findings(self, tuned: Summary) -> dict[str, Any]:
        settings, text = self._settings, self._systems.graph.systems[self._made.template].text_stages
        return {
            "system": self._made.template,
            "test": self._made.test,
            "subwords": text.subwords if text else "none",
            "tuning": tuple({"system": v.name, **tuned[v.name]} for v in self._variants if v.space.choices),
            "vocabulary": settings.vocabulary and self._vocabulary(settings.vocabulary),
            "noise": settings.noise and self._noise(settings.noise),
            "noised_training": settings.noise and self._noised_training(settings.noise),
            "domains": settings.domains and self._domains(settings.domains),
            "depth": settings.depth and self._depth(tuned),
        }

    def _tuning(self, variant: Variant) -> Step:
        candidates, validations = variant.candidates, []
        for settings in candidates:
            described = ", ".join(f"{key.partition('.')[2]} {value}" for key, value in settings.items())
            name = f"{variant.name} with {described}" if len(candidates) > 1 else variant.name
            self._systems.add_trial(name, with_settings(variant.system, settings), is_paused=False)
            validations.append(self._held_out.validation_or_failure(name))
        sets = variant.system.validate_on or tuple(self._recipe.validation.roles)
        return ChooseSettings(f"tune {variant.name}", tuple(candidates), tuple(validations), sets)

    def _row(self, vocabulary: str | None) -> dict[str, Any]:
        return {"system": self._made.name(vocabulary), "vocabulary": vocabulary}

    def _vocabulary(self, study: VocabularyStudy) -> tuple[dict[str, Any], ...]:
        test, rows = self._made.test, []
        corpus = self._systems.corpora.read[test]
        for vocabulary in self._made.vocabularies(study):
            first = self._made.name(vocabulary)
            others = self._made.further_seeds(vocabulary, self._systems.graph.systems[first].section)
            translations = [self._held_out.translation(first, "test")]
            translations += [self._held_out.translate(name, test, {test: corpus / SOURCE}) for name in others]
            hypotheses = tuple(translation / test for translation in translations)
            scores = ScoreSeeds(
                f"score the seeds of {first}",
                corpus / TARGET,
                hypotheses,
                self._scoring,
                self._held_out.kytea,
            )
            rows.append(self._row(vocabulary) | {"**": scores.summary_only()})
        return tuple(rows)

    @cached_property
    def _words(self) -> Input | None:
        noise = self._settings.noise
        return word_list(noise.natural, noise.natural_catalogue, self._recipe.data) if noise else None

    def _noise(self, study: NoiseStudy) -> tuple[dict[str, Any], ...]:
        levels = study.levels_by_kind(bool(self._words))
        return tuple(
            self._row(vocabulary)
            | {"**": self._under_noise(self._made.name(vocabulary), "noise", levels, study)}
            for vocabulary in self._made.vocabularies(study)
        )

    def _noised_training(self, study: NoiseStudy) -> tuple[dict[str, Any], ...] | None:
        if not study.training:
            return None
        levels: _Levels = dict.fromkeys(SYNTHETIC, (study.training.prob,))
        rows = []
        for vocabulary in self._made.vocabularies(study.training):
            clean = self._made.name(vocabulary)
            names = [clean, *self._made.noised(vocabulary, self._systems.graph.systems[clean].section)]
            for name, kind in zip(names, ("clean", *study.training.kinds), strict=True):
                scores = self._under_noise(name, f"{100 * study.training.prob:g}% noise", levels, study)
                rows.append({"system": name, "vocabulary": vocabulary, "trained_on": kind, "**": scores})
        return tuple(rows)

    def _under_noise(self, system: str, what: str, levels: _Levels, study: NoiseStudy) -> Input:
        return MeasureNoise(
            f"measure {system} under {what}",
            self._systems.system(system),
            self._systems.corpora.read[self._made.test],
            tuple(levels.items()),
            study.seed,
            self._words if NATURAL in levels else None,
            self._scoring,
            self._held_out.kytea,
            self._systems.graph.systems[system].decoder_versions(),
        ).summary_only()

    def _domains(self, study: DomainStudy) -> dict[str, Any]:
        systems = tuple(map(self._row, self._made.vocabularies(study)))
        return {"systems": systems, "**": self._distance(study).summary_only()}

    def _measure_distance(self, study: DomainStudy) -> Step:
        recipe, template = self._recipe, self._made.template
        tokenizer = recipe.word_tokenizer(study)

        def words(corpus: str) -> Step:
            return self._systems.texts.tokenized(
                corpus, tokenizer, self._systems.kytea if tokenizer == "kytea" else None, None
            )

        return MeasureDomains(
            f"measure the test sets' distance from {template}",
            tuple(map(words, study.train or recipe.trained_on(template))),
            {name: words(name) for name in recipe.tests.roles},
            choose_estimator(study.estimator),
        )

    def _depth(self, tuned: Summary) -> tuple[dict[str, Any], ...]:
        rows = []
        for name, _, _, vocabulary, layers, architecture in self._made.depths():
            row: dict[str, Any] = {
                "system": name,
                "vocabulary": vocabulary,
                "layers": layers,
                "architecture": architecture,
            }
            if tuned[name]["chosen"] is None:
                row[FAILURE] = tuned[name]["tried"][0][FAILURE]
            elif architecture == "transparent":
                row["**"] = ReadMixtures(
                    f"read the mixtures of {name}", self._systems.system(name)
                ).summary_only()
            rows.append(row)
        return tuple(rows)
