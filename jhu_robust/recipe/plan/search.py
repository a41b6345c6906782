"""The rounds of a search, its second stage and its ensemble, each planned once the one before is over."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jhu_robust.errors import RecipeError
from jhu_robust.recipe.check.systems import system_problems
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.trials import (
    TrialTemplate,
    rungs,
    second_stage,
    second_stage_digest,
    typed_dimensions,
    typed_value,
    with_settings,
)
from jhu_robust.recipe.plan.planned import PlannedSystem
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.problems import ProblemError
from jhu_robust.recipe.schema import ENSEMBLE, ONE_VOCABULARY_ENSEMBLE
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.search.history import History
from jhu_robust.search.rounds import Assignment, Round
from jhu_robust.search.steps import Conclude, Review, as_review, orders_in, trials_in
from jhu_robust.search.trial import Order, Trial, finalists, keys_of, ranked
from jhu_robust.workflow import Bundle, Decision, Input, Step, Summary


class SearchOutcome(NamedTuple):
    graph: Graph
    """The recipe's graph, with the finished trials, their second stages and the ensembles."""
    systems: list[str]
    """Those that the search has made, and those that the recipe builds on its trials."""
    conclusion: Step
    trials: list[Trial]
    finalists: dict[str, str]
    """For each trial that came through stage 2, best first, the system that this made of it."""


class SearchPlan:
    """`history` has the trials that the run has from before, and the enqueued ones."""

    def __init__(self, plans: SystemPlans, history: History, then: Callable[[SearchOutcome], Input]) -> None:
        recipe, start = plans.recipe, history.start
        self._recipe, self._search, self._graph = recipe, recipe.search, plans.graph
        self._were_continued = {
            each.trial.name
            for each in start
            if each.stage_2 and each.stage_2 == second_stage_digest(recipe, each.trial)
        }
        self._best_ensembles = list(history.best_ensembles)
        self._plans, self._held_out, self._then = plans, plans.held_out, then
        self._template, self._dimensions = TrialTemplate.of(recipe), typed_dimensions(recipe)
        self._rungs = rungs(recipe)
        self._named = tuple(sorted({int(name.split("-")[1]) for name in self._graph.named_trials}))
        """The numbers of the trials that the recipe names."""
        if self._named and self._named[-1] >= (size := max(len(start), recipe.search.trials)):
            raise RecipeError(
                f"The recipe names trial-{self._named[-1]:02d}, but the search has only {size} trials, "
                "counted from trial-00."
            )
        self.rounds: dict[int, Round] = {}
        """Those that have been planned so far."""
        unfinished = (each.order for each in start if each.order and each.trial.state != "failed")
        self.root = self._round(0, None, as_review((each.trial for each in start), unfinished))

    def _round(self, number: int, review: Step | None, summary: Summary) -> Input:
        trials = trials_in(summary)
        self._check_what_is_built_on(trials)
        ordered = {order: self._planned(trials[order.number], order) for order in orders_in(summary)}
        assignments = [
            Assignment(order, trial.name, trial.training, self._held_out.validation(trial))
            for order, trial in ordered.items()
            if trial.training
        ]
        self.rounds[number] = Round(review, trials, assignments)
        if review and not assignments:
            return self._second_stage(review, trials)
        # A finished trial is published at once, so that a submission can be made while the search goes on.
        finished = [
            self._unless_failed(trial, self._held_out.validated(trial))
            for order, trial in ordered.items()
            if order.checkpoints is None
        ]
        search = self._search
        following = Review(
            f"plan round {number + 1} of the search",
            self._template,
            self._dimensions,
            search.sampler,
            search.seed,
            search.batch,
            search.trials,
            self._rungs,
            keep=search.ensemble,
            at_least=search.top,
            named=self._named,
            previous=review.summary_only() if review else json.dumps(summary),
            trainings={str(each.order.number): each.training.summary_only() for each in assignments},
            validations={
                str(order.number): self._held_out.validation_or_failure(trial)
                for order, trial in ordered.items()
                if order.scored
            },
        )
        placeholder = "the rest of the search, its second stage, the ensemble and the results"
        return Bundle.of(
            *finished, Decision(following, partial(self._round, number + 1, following), placeholder)
        )

    def _section(self, trial: Trial) -> SystemSection:
        return with_settings(self._template.system, trial.all_settings)

    def _planned(self, trial: Trial, order: Order) -> PlannedSystem:
        section, name = self._section(trial), trial.name
        if order.checkpoints:
            name = f"{name} to checkpoint {order.checkpoints}"
            limit = min(order.checkpoints, section.training.max_checkpoints or order.checkpoints)
            section = with_settings(section, {"training.max_checkpoints": limit})
            section = section.model_copy(update={"average": 1, "interpolate": ()})
        node = self._graph.variant(name, section)
        return self._plans.of(
            replace(node, is_trial=True, is_paused=bool(order.checkpoints), variant_of=trial.name)
        )

    def _check_what_is_built_on(self, trials: list[Trial]) -> None:
        """Raises RecipeError as soon as the named trials' settings are known, if a system cannot use them."""
        if not self._named or self._named[-1] >= len(trials):
            return
        named = [trials[number] for number in self._named]
        for trial in (each for each in named if each.failure):
            raise RecipeError(f"The recipe names {trial.name}, which has failed. {trial.failure}")
        graph = self._graph.with_systems({trial.name: self._section(trial) for trial in named})
        for name in graph.built_on_trials:
            for problem in system_problems(graph.systems[name], self._recipe):
                raise ProblemError(problem)

    def _second_stage(self, review: Step, trials: list[Trial]) -> Input:
        search, held_out, finished = self._search, self._held_out, ranked(trials)
        chosen = finalists(trials, search.top, search.ensemble)
        # What the search has made before stays, since it may still be the best.
        named, earlier = self._graph.named_trials, self._were_continued
        further = (trial for trial in finished if f"{trial.name}-adapted" in named or trial.name in earlier)
        chosen += [trial for trial in further if trial not in chosen]
        sections = {trial.name: self._section(trial) for trial in finished}
        continued = {trial.name: trial.name for trial in chosen}
        for trial in chosen if self._recipe.stages[1] else ():
            continued[trial.name] = f"{trial.name}-adapted"
            sections[continued[trial.name]] = second_stage(self._recipe, trial)
        graph = self._graph.with_systems(sections, are_trials=True)
        systems = {name: self._plans.of(graph.systems[name]) for name in sections}
        conclusion = Conclude(
            "choose the ensemble",
            review.summary_only(),
            self._dimensions,
            {"sampler": search.sampler, "seed": search.seed, "rungs": list(self._rungs)},
            continued,
            {trial: held_out.validation_or_failure(systems[name]) for trial, name in continued.items()},
            search.ensemble,
            {
                trial: _training_settings(sections[name], trials)
                for trial, name in continued.items()
                if name != trial
            },
        )

        def conclude(summary: Summary) -> Input:
            names = list(dict.fromkeys([*(trial.name for trial in finished), *summary["finalists"].values()]))
            ensembles = self._ensembles(graph, summary, names)
            for name in (name for name in graph.named_trials if name not in names):
                raise RecipeError(f"The recipe names {name}, which the search has not made.")
            names += [*ensembles, *graph.built_on_trials]
            return self._then(
                SearchOutcome(graph.with_systems(ensembles), names, conclusion, trials, summary["finalists"])
            )

        results = (self._unless_failed(system, held_out.tested(system)) for system in systems.values())
        return Bundle.of(*results, Decision(conclusion, conclude, "the ensemble and the results"))

    def _unless_failed(self, trial: PlannedSystem, targets: dict[Path, Input]) -> Input:
        return self._held_out.unless_failed(trial, Bundle(targets), Bundle({}))

    def _ensembles(self, graph: Graph, conclusion: Summary, made: list[str]) -> dict[str, SystemSection]:
        """Gives the present ensembles, if there are any, and the earlier ones that were the best."""
        present = ensembles_in(conclusion)
        named = (self._recipe.scoring.baseline, *(each.system for each in self._recipe.submissions.values()))
        if not present and ENSEMBLE in named:
            raise RecipeError("The recipe names the ensemble, but only one trial has finished. Add trials.")
        ensembles = dict(present)
        for number, earlier in enumerate(self._best_ensembles, 1):
            if set(earlier) not in map(set, present.values()) and set(earlier) <= set(made):
                ensembles[f"earlier-{ENSEMBLE}-{number}"] = earlier
        return {
            name: _ensemble_of([graph.systems[member] for member in members])
            for name, members in ensembles.items()
        }


def ensembles_in(conclusion: Mapping[str, Any]) -> dict[str, list[str]]:
    """Gives the members of each ensemble that a search has chosen, by its name."""
    both = {
        ENSEMBLE: conclusion["ensemble"],
        ONE_VOCABULARY_ENSEMBLE: conclusion.get("one_vocabulary_ensemble"),
    }
    return {name: members for name, members in both.items() if members}


def _ensemble_of(members: list[SystemNode]) -> SystemSection:
    """Only Sockeye models of one vocabulary can decode together. Any others are combined."""
    names, decoding = tuple(member.name for member in members), members[0].section.decoding
    vocabularies = [member.vocabulary and member.vocabulary.identity for member in members]
    if not vocabularies[0] or any(each != vocabularies[0] for each in vocabularies):
        return SystemSection(combine=names, decoding=decoding)
    return SystemSection(
        ensemble=names, decoding=decoding.model_copy(update={"backend": "auto", "int8": False})
    )


def _training_settings(stage_2: SystemSection, trials: list[Trial]) -> dict[str, Any]:
    """Gives the values that a second stage has for the training settings in which trials may differ."""
    keys = keys_of(trials, ["training.learning_rate", "training.schedule"])
    return {key: typed_value(stage_2, key) for key in sorted(keys) if key.startswith("training.")}
