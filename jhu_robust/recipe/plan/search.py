"""The rounds of a search, its second stage and its ensemble, each planned once the one before is over."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from jhu_robust.errors import RecipeError
from jhu_robust.recipe.graph.trials import (
    TrialTemplate,
    rungs,
    second_stage,
    second_stage_digest,
    typed_dimensions,
    typed_value,
    with_settings,
)
from jhu_robust.recipe.plan.held_out import HeldOutPlans
from jhu_robust.recipe.plan.named_trials import NamedTrials
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ENSEMBLE
from jhu_robust.recipe.system_section import SystemSection
from jhu_robust.search import Order, Trial
from jhu_robust.search.history import History
from jhu_robust.search.ranking import finalists, ranked
from jhu_robust.search.rounds import Assignment, Round
from jhu_robust.search.steps import Conclude, Review, as_review, orders_in, trials_in
from jhu_robust.search.template import keys_of
from jhu_robust.workflow import Bundle, Decision, Input, Step, Summary


class SearchOutcome(NamedTuple):
    systems: list[str]
    """Those that the search has made, and those that the recipe builds on its trials."""
    conclusion: Step
    trials: list[Trial]
    finalists: dict[str, str]
    """For each trial that came through stage 2, best first, the system that this made of it."""


class SearchPlan:
    """`history` has the trials that the run has from before, and the enqueued ones."""

    def __init__(
        self,
        recipe: Recipe,
        systems: SystemPlans,
        held_out: HeldOutPlans,
        history: History,
        then: Callable[[SearchOutcome], Input],
    ) -> None:
        self._recipe, self._search, start = recipe, recipe.search, history.start
        self._were_continued = {
            each.trial.name
            for each in start
            if each.stage_2 and each.stage_2 == second_stage_digest(recipe, each.trial)
        }
        self._best_ensembles = list(history.best_ensembles)
        self._systems, self._held_out, self._then = systems, held_out, then
        self._template, self._dimensions = TrialTemplate.of(recipe), typed_dimensions(recipe)
        self._rungs, self._named = rungs(recipe), NamedTrials(recipe, max(len(start), recipe.search.trials))
        self.rounds: dict[int, Round] = {}
        """Those that have been planned so far."""
        unfinished = (each.order for each in start if each.order and each.trial.state != "failed")
        self.root = self._round(0, None, as_review((each.trial for each in start), unfinished))

    def _round(self, number: int, review: Step | None, summary: Summary) -> Input:
        trials = trials_in(summary)
        self._named.check(trials)
        assignments = [self._assign(trials[order.number], order) for order in orders_in(summary)]
        self.rounds[number] = Round(review, trials, assignments)
        if review and not assignments:
            return self._second_stage(review, trials)
        # A finished trial is published at once, so that a submission can be made while the search goes on.
        finished = [
            self._unless_failed(each.system, self._held_out.validated(each.system))
            for each in assignments
            if each.order.checkpoints is None
        ]
        previous = review.summary_only() if review else json.dumps(summary)
        return Bundle.of(*finished, self._review(number + 1, previous, assignments))

    def _review(self, number: int, previous: Input | str, assignments: list[Assignment]) -> Input:
        search = self._search
        review = Review(
            f"plan round {number} of the search",
            self._template,
            self._dimensions,
            search.sampler,
            search.seed,
            search.batch,
            search.trials,
            self._rungs,
            keep=search.ensemble,
            at_least=search.top,
            named=self._named.numbers,
            previous=previous,
            trainings={str(each.order.number): each.training.summary_only() for each in assignments},
            validations={
                str(each.order.number): self._held_out.validation_or_failure(each.system)
                for each in assignments
                if each.order.scored
            },
        )
        placeholder = "the rest of the search, its second stage, the ensemble and the results"
        return Decision(review, lambda summary: self._round(number, review, summary), placeholder)

    def _assign(self, trial: Trial, order: Order) -> Assignment:
        system, name = with_settings(self._template.system, trial.all_settings), trial.name
        if order.checkpoints:
            name = f"{name} to checkpoint {order.checkpoints}"
            limit = min(order.checkpoints, system.training.max_checkpoints or order.checkpoints)
            system = with_settings(system, {"training.max_checkpoints": limit}).model_copy(
                update={"average": 1} | ({"interpolate": ()} if system.interpolate else {})
            )
        training = self._systems.add_trial(name, system, is_paused=bool(order.checkpoints))
        return Assignment(order, name, training, self._held_out.validation(name))

    def _second_stage(self, review: Step, trials: list[Trial]) -> Input:
        search, held_out = self._search, self._held_out
        chosen = finalists(trials, search.top, search.ensemble)
        # What the search has made before stays, since it may still be the best.
        further = (t for t in ranked(trials) if self._named.continues(t) or t.name in self._were_continued)
        chosen += [trial for trial in further if trial not in chosen]
        continued = {trial.name: self._continue(trial) for trial in chosen}
        conclusion = Conclude(
            "choose the ensemble",
            review.summary_only(),
            self._dimensions,
            {"sampler": search.sampler, "seed": search.seed, "rungs": list(self._rungs)},
            continued,
            {trial: held_out.validation_or_failure(name) for trial, name in continued.items()},
            search.ensemble,
            {trial: self._used(name, trials) for trial, name in continued.items() if name != trial},
        )
        finished = [trial.name for trial in ranked(trials)]

        def conclude(summary: Summary) -> Input:
            names = list(dict.fromkeys([*finished, *summary["finalists"].values()]))
            names += self._ensembles(summary["ensemble"], names) + self._named.build(
                self._systems.graph, names
            )
            return self._then(SearchOutcome(names, conclusion, trials, summary["finalists"]))

        results = (
            self._unless_failed(name, held_out.tested(name)) for name in [*finished, *continued.values()]
        )
        return Bundle.of(*results, Decision(conclusion, conclude, "the ensemble and the results"))

    def _continue(self, trial: Trial) -> str:
        if self._recipe.stages[1] is None:
            return trial.name
        self._systems.add_trial(
            name := f"{trial.name}-adapted", second_stage(self._recipe, trial), is_paused=False
        )
        return name

    def _used(self, continued: str, trials: list[Trial]) -> dict[str, Any]:
        keys = keys_of(trials, ["training.learning_rate", "training.schedule"])
        section = self._systems.graph.systems[continued].section
        return {key: typed_value(section, key) for key in sorted(keys) if key.startswith("training.")}

    def _unless_failed(self, system: str, targets: dict[Any, Input]) -> Input:
        return self._held_out.unless_failed(system, Bundle(targets), Bundle({}))

    def _ensembles(self, members: list[str], made: list[str]) -> list[str]:
        """The names of the present ensemble, if there is one, and of earlier ones that were the best."""
        recipe, graph = self._recipe, self._systems.graph
        if not members and ENSEMBLE in (
            recipe.scoring.baseline,
            *(s.system for s in recipe.submissions.values()),
        ):
            raise RecipeError(
                "The recipe names the ensemble, but no two finished trials share a vocabulary. Add trials."
            )
        ensembles = {ENSEMBLE: members} if members else {}
        for number, earlier in enumerate(self._best_ensembles, 1):
            if set(earlier) != set(members) and set(earlier) <= set(made):
                ensembles[f"earlier-{ENSEMBLE}-{number}"] = earlier
        for name, systems in ensembles.items():
            decoding = graph.systems[systems[0]].section.decoding
            by_sockeye = decoding.model_copy(update={"backend": "auto", "int8": False})
            if graph.systems[systems[0]].pretrained:
                graph.add(name, SystemSection(combine=tuple(systems), decoding=decoding))
            else:
                graph.add(name, SystemSection(ensemble=tuple(systems), decoding=by_sockeye))
        return list(ensembles)
