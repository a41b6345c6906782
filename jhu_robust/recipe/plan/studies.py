"""The studies of a recipe: first every system is tuned, and then the rest is planned."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.errors import EngineError
from jhu_robust.evaluation.domain_distance import MeasureDomains, choose_estimator
from jhu_robust.evaluation.noise_sensitivity import CompareUnderNoise, MeasureNoise
from jhu_robust.metrics import ScoringSettings
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.studies import StudySystems, Variant
from jhu_robust.recipe.graph.trials import with_settings
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.settings import part
from jhu_robust.studies.settings import CHARACTERS, DomainStudy, NoiseStudy, VocabularyStudy
from jhu_robust.studies.steps import ChooseSettings, Gather, ReadMixtures, ScoreSeeds
from jhu_robust.text.noise.settings import NATURAL, SYNTHETIC, NoiseKind
from jhu_robust.text.settings import TextStages
from jhu_robust.training.train import FAILURE
from jhu_robust.workflow import Bundle, Decision, Input, Step, Summary

Conclusion = Callable[[Graph, list[str], Step], Input]
"""Plans the rest of the run, from the grown graph, the systems to score and the step that sums up."""

_Levels = dict[NoiseKind, tuple[float, ...]]


class StudiesPlan:
    def __init__(self, plans: SystemPlans) -> None:
        self._studies = [_StudyPlan(plans, name) for name in plans.recipe.studies]
        tunings = {name: step.summary_only() for each in self._studies for name, step in each.tunings.items()}
        self._tuned = Gather("gather the tuned settings", tunings)

    def early(self) -> Bundle:
        return Bundle.requiring(self._tuned, *(step for each in self._studies for step in each.early()))

    def then(self, graph: Graph, conclusion: Conclusion) -> Input:
        def conclude(tuned: Summary) -> Input:
            grown, names = graph, []
            for study in self._studies:
                grown, scored = study.adopt(grown, tuned)
                names += scored
            content = {"studies": tuple(each.findings(grown, tuned) for each in self._studies)}
            return conclusion(grown, names, Gather("gather the studies", content))

        return Decision(
            self._tuned, conclude, "further seeds, noised training, the measurements and the results"
        )


class _StudyPlan:
    def __init__(self, plans: SystemPlans, template: str) -> None:
        recipe = plans.recipe
        self._recipe, self._plans, self._held_out = recipe, plans, plans.held_out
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

    def adopt(self, graph: Graph, tuned: Summary) -> tuple[Graph, list[str]]:
        """Gives a graph with the chosen candidates and what is built on them, and the names to score."""
        chosen: dict[str, SystemSection] = {}
        for variant in self._variants:
            tried, best = tuned[variant.name]["tried"], tuned[variant.name]["chosen"]
            if best is not None:
                chosen[variant.name] = with_settings(variant.system, tried[best]["settings"])
            elif not variant.layers:
                raise EngineError(f"{variant.name} could not be trained. {tried[0][FAILURE]}")
        graph, scored = graph.with_systems(chosen, are_trials=True), list(chosen)
        for vocabulary in (None, *(variant.vocabulary for variant in self._made.bases())):
            base = graph.sections[self._made.name(vocabulary)]
            noised = self._made.noised(vocabulary, base)
            graph = graph.with_systems(self._made.further_seeds(vocabulary, base) | noised)
            scored += noised
        return graph, scored

    def findings(self, graph: Graph, tuned: Summary) -> dict[str, Any]:
        settings, lineage = self._settings, graph.systems[self._made.template].lineage
        return {
            "system": self._made.template,
            "test": self._made.test,
            "subwords": next(
                (each.vocabulary.stages.subwords for each in lineage if each.vocabulary), "none"
            ),
            "tuning": tuple({"system": v.name, **tuned[v.name]} for v in self._variants if v.space.choices),
            "vocabulary": settings.vocabulary and self._vocabulary(graph, settings.vocabulary),
            "noise": settings.noise and self._noise(graph, settings.noise),
            "noised_training": settings.noise and self._noised_training(graph, settings.noise),
            "domains": settings.domains and self._domains(settings.domains),
            "depth": settings.depth and self._depth(graph, tuned),
        }

    def _tuning(self, variant: Variant) -> Step:
        candidates, validations = variant.candidates, []
        for settings in candidates:
            described = ", ".join(f"{key.partition('.')[2]} {value}" for key, value in settings.items())
            name = f"{variant.name} with {described}" if len(candidates) > 1 else variant.name
            node = self._plans.graph.variant(name, with_settings(variant.system, settings))
            candidate = self._plans.of(replace(node, is_trial=True, variant_of=variant.name))
            validations.append(self._held_out.validation_or_failure(candidate))
        sets = variant.system.validate_on or tuple(self._recipe.validation.roles)
        return ChooseSettings(f"tune {variant.name}", tuple(candidates), tuple(validations), sets)

    def _row(self, vocabulary: str | None) -> dict[str, Any]:
        return {"system": self._made.name(vocabulary), "vocabulary": vocabulary}

    def _vocabulary(self, graph: Graph, study: VocabularyStudy) -> tuple[dict[str, Any], ...]:
        test, rows = self._made.test, []
        corpus = self._plans.corpora.read[test]
        for vocabulary in self._made.vocabularies(study):
            first = self._made.name(vocabulary)
            names = [first, *self._made.further_seeds(vocabulary, graph.sections[first])]
            scored, *others = (self._plans.of(graph.systems[name]) for name in names)
            translations = [self._held_out.translation(scored, "test")]
            translations += [self._held_out.translate(each, test, {test: corpus / SOURCE}) for each in others]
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
        return self._plans.corpora.word_list(noise.natural, noise.natural_catalogue) if noise else None

    def _noise(self, graph: Graph, study: NoiseStudy) -> tuple[dict[str, Any], ...]:
        levels = study.levels_by_kind(bool(self._words))
        measured = {
            vocabulary: self._under_noise(graph.systems[self._made.name(vocabulary)], "noise", levels, study)
            for vocabulary in self._made.vocabularies(study)
        }
        return tuple(
            self._row(vocabulary) | {"**": _compared(own, measured.get(CHARACTERS, own))}
            for vocabulary, own in measured.items()
        )

    def _noised_training(self, graph: Graph, study: NoiseStudy) -> tuple[dict[str, Any], ...] | None:
        if not study.training:
            return None
        levels: _Levels = dict.fromkeys(SYNTHETIC, (study.training.prob,))
        rows = []
        for vocabulary in self._made.vocabularies(study.training):
            clean = self._made.name(vocabulary)
            names = [clean, *self._made.noised(vocabulary, graph.sections[clean])]
            what = f"{100 * study.training.prob:g}% noise"
            measured = [self._under_noise(graph.systems[name], what, levels, study) for name in names]
            for name, kind, own in zip(names, ("clean", *study.training.kinds), measured, strict=True):
                scores = _compared(own, measured[0])
                rows.append({"system": name, "vocabulary": vocabulary, "trained_on": kind, "**": scores})
        return tuple(rows)

    def _under_noise(self, node: SystemNode, what: str, levels: _Levels, study: NoiseStudy) -> Step:
        system = self._plans.of(node)
        return MeasureNoise(
            f"measure {node.name} under {what}",
            system.folder,
            self._plans.corpora.read[self._made.test],
            tuple(levels.items()),
            study.seed,
            self._words if NATURAL in levels else None,
            self._scoring,
            self._held_out.kytea,
            system.versions,
        )

    def _domains(self, study: DomainStudy) -> dict[str, Any]:
        systems = tuple(map(self._row, self._made.vocabularies(study)))
        return {"systems": systems, "**": self._distance(study).summary_only()}

    def _measure_distance(self, study: DomainStudy) -> Step:
        recipe, template = self._recipe, self._made.template
        stages, texts = TextStages(tokenizer=recipe.word_tokenizer(study)), self._plans.texts(False, None, ())
        kytea = self._plans.corpora.kytea if stages.tokenizer == "kytea" else None
        trained_on = study.train or self._plans.graph.systems[template].trained_on
        return MeasureDomains(
            f"measure the test sets' distance from {template}",
            tuple(texts.tokenized(name, stages, kytea) for name in trained_on),
            {name: texts.tokenized(name, stages, kytea) for name in recipe.tests.roles},
            choose_estimator(study.estimator),
        )

    def _depth(self, graph: Graph, tuned: Summary) -> tuple[dict[str, Any], ...]:
        rows = []
        for name, _, _, vocabulary, layers, architecture in self._made.depths():
            row = self._row(vocabulary) | {"system": name, "layers": layers, "architecture": architecture}
            if tuned[name]["chosen"] is None:
                row[FAILURE] = tuned[name]["tried"][0][FAILURE]
            elif architecture == "transparent":
                folder = self._plans.of(graph.systems[name]).folder
                row["**"] = ReadMixtures(f"read the mixtures of {name}", folder).summary_only()
            rows.append(row)
        return tuple(rows)


def _compared(measured: Step, against: Step) -> Input:
    if measured is against:
        return measured.summary_only()
    return CompareUnderNoise(f"{measured.name}: its lead", measured, against).summary_only()
