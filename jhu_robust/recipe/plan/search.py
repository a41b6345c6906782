"""The rounds of a search, its second stage and its ensemble, each planned once the one before is over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from jhu_robust.errors import RecipeError
from jhu_robust.recipe.graph.trials import inherited, rungs, typed_choices, with_settings
from jhu_robust.recipe.plan.held_out import HeldOutPlans
from jhu_robust.recipe.plan.systems import SystemPlans
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ENSEMBLE, SystemSection
from jhu_robust.search import Order, Trial
from jhu_robust.search.ranking import finalists, ranked
from jhu_robust.search.steps import Conclude, Review, orders_in, trials_in, with_outcome
from jhu_robust.system.training import CURVE
from jhu_robust.workflow import Bundle, Decision, Input, RunStatus, Step, Summary

Conclusion = Callable[[list[str], Step], Input]
"""Plans the rest of the run, from the names of the search's systems and the step that sums it up."""


class _Assignment(NamedTuple):
    order: Order
    system: str
    training: Step
    validation: Step


@dataclass
class _Round:
    trials: list[Trial]
    assignments: list[_Assignment]


class SearchPlan:
    def __init__(
        self,
        recipe: Recipe,
        systems: SystemPlans,
        held_out: HeldOutPlans,
        sizes: Sequence[int],
        then: Conclusion,
    ) -> None:
        self._recipe, self._search = recipe, recipe.search
        self._systems, self._held_out, self._then = systems, held_out, then
        self._choices, self._rungs = tuple(typed_choices(recipe).items()), rungs(recipe)
        self._latest = _Round([], [])
        self.root = self._review(1, sizes, None, [])

    def trials_now(self, status: RunStatus, summary_of: Callable[[str], Summary]) -> list[Trial]:
        """The last review's trials, with what the round under way has found so far."""
        trials = list(self._latest.trials)
        running = {step.name: step.progress for step in status.having("running")}
        done = {step.name: step.key for step in status.having("cached", "done") if step.key}
        for order, _, training, validation in self._latest.assignments:
            trial = trials[order.number]
            if training.name in done:
                is_scored = order.scored and validation.name in done
                scores = summary_of(done[validation.name]) if is_scored else None
                trials[order.number] = with_outcome(trial, order, summary_of(done[training.name]), scores)
            elif training.name in running:
                progress = running[training.name]
                curve = progress.facts.get(CURVE, trial.curve) if progress else trial.curve
                trials[order.number] = replace(trial, state="paused", curve=curve, bleu=None)
        return trials

    def _review(
        self, number: int, sizes: Sequence[int], previous: Step | None, assignments: list[_Assignment]
    ) -> Input:
        search = self._search
        review = Review(
            f"plan round {number} of the search",
            self._choices,
            search.sampler,
            search.seed,
            search.batch,
            sizes[0],
            self._rungs,
            keep=search.ensemble,
            at_least=search.top,
            previous=previous and previous.summary_only(),
            trainings={str(each.order.number): each.training.summary_only() for each in assignments},
            validations={
                str(each.order.number): self._held_out.validation_or_failure(each.system)
                for each in assignments
                if each.order.scored
            },
        )
        placeholder = "the rest of the search, its second stage, the ensemble and the results"
        return Decision(review, lambda summary: self._after(number + 1, sizes, review, summary), placeholder)

    def _after(self, number: int, sizes: Sequence[int], review: Step, summary: Summary) -> Input:
        trials = trials_in(summary)
        assignments = [self._assign(trials[order.number], order) for order in orders_in(summary)]
        self._latest = _Round(trials, assignments)
        if not assignments:
            return (
                self._review(number, sizes[1:], review, [])
                if sizes[1:]
                else self._second_stage(review, trials)
            )
        # A finished trial is published at once, so that a submission can be made while the search goes on.
        finished = [
            self._held_out.unless_failed(
                each.system, Bundle(self._held_out.validated(each.system)), Bundle({})
            )
            for each in assignments
            if each.order.checkpoints is None
        ]
        return Bundle.of(*finished, self._review(number, sizes, review, assignments))

    def _assign(self, trial: Trial, order: Order) -> _Assignment:
        system, name = with_settings(self._recipe.systems[self._recipe.stages[0]], trial.settings), trial.name
        if order.checkpoints:
            name = f"{name} to checkpoint {order.checkpoints}"
            limit = min(order.checkpoints, system.training.max_checkpoints or order.checkpoints)
            system = with_settings(system, {"training.max_checkpoints": limit}).model_copy(
                update={"average": 1}
            )
        training = self._systems.add_trial(name, system, is_paused=bool(order.checkpoints))
        return _Assignment(order, name, training, self._held_out.validation(name))

    def _second_stage(self, review: Step, trials: list[Trial]) -> Input:
        search, held_out = self._search, self._held_out
        continued = {t.name: self._continue(t) for t in finalists(trials, search.top, search.ensemble)}
        conclusion = Conclude(
            "choose the ensemble",
            review.summary_only(),
            self._choices,
            {"sampler": search.sampler, "seed": search.seed, "rungs": list(self._rungs)},
            continued,
            {trial: self._held_out.validation_or_failure(name) for trial, name in continued.items()},
            search.ensemble,
        )
        finished = [trial.name for trial in ranked(trials)]

        def conclude(summary: Summary) -> Input:
            names = list(dict.fromkeys([*finished, *summary["finalists"].values()]))
            return self._then(names + self._ensemble(summary["ensemble"]), conclusion)

        results = (
            self._held_out.unless_failed(name, Bundle(held_out.tested(name)), Bundle({}))
            for name in [*finished, *continued.values()]
        )
        return Bundle.of(*results, Decision(conclusion, conclude, "the ensemble and the results"))

    def _continue(self, trial: Trial) -> str:
        template = self._recipe.stages[1]
        if template is None:
            return trial.name
        system = with_settings(self._recipe.systems[template], inherited(trial.settings, self._search))
        name = f"{trial.name}-adapted"
        self._systems.add_trial(
            name, system.model_copy(update={"continue_from": trial.name}), is_paused=False
        )
        return name

    def _ensemble(self, members: list[str]) -> list[str]:
        """Its name, if there is one."""
        if members:
            decoding = self._systems.graph.systems[members[0]].section.decoding
            by_sockeye = decoding.model_copy(update={"backend": "auto", "int8": False})
            self._systems.graph.add(ENSEMBLE, SystemSection(ensemble=tuple(members), decoding=by_sockeye))
            return [ENSEMBLE]
        if ENSEMBLE in (
            self._recipe.scoring.baseline,
            *(s.system for s in self._recipe.submissions.values()),
        ):
            raise RecipeError(
                "The recipe names the ensemble, but no two finished trials share a vocabulary. Add trials."
            )
        return []
