"""The steps of a search: reviewing a round, and the conclusion."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from jhu_robust.errors import EngineError
from jhu_robust.results.training import Search, SearchMethod, TrialRow
from jhu_robust.search.halving import SuccessiveHalving
from jhu_robust.search.space import Dimension, Sampler
from jhu_robust.search.trial import Order, Template, Trial, best_sharing_a_vocabulary, ranked
from jhu_robust.training.train import FAILURE
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary


def as_review(trials: Iterable[Trial], orders: Iterable[Order]) -> Summary:
    return {"trials": list(map(asdict, trials)), "orders": list(orders)}


def trials_in(review: Summary) -> list[Trial]:
    return [Trial(**trial) for trial in review["trials"]]


def orders_in(review: Summary) -> list[Order]:
    return [Order(*order) for order in review["orders"]]


def with_outcome(trial: Trial, order: Order, training: Summary, validation: Summary | None) -> Trial:
    if FAILURE in training:
        return trial.failed(training[FAILURE])
    trial = trial.trained(order, [checkpoint["perplexity"] for checkpoint in training["checkpoints"]])
    return trial.scored(order, validation["merit"], validation["all"]) if validation else trial


class Review(Step):
    """Takes in the outcomes of the last round and gives the next its orders. With none, the search is over.

    Optuna's version is not in the key: an upgrade must not draw other trials for a search under way.
    """

    kind = "review"
    needs = BESIDE_DRIVER

    template: Template
    dimensions: dict[str, Dimension]
    sampler: Sampler
    seed: int
    batch: int
    size: int
    rungs: tuple[int, ...]
    keep: int
    at_least: int
    named: tuple[int, ...]
    """The trials that the recipe builds on."""
    previous: Input | str
    """The last review, or as JSON the trials that the run has from before."""
    trainings: dict[str, Input]
    validations: dict[str, Input]
    """Both by trial number. A failed trial has its training in place of a validation."""

    def slow_imports(self) -> Iterable[str]:
        return ["jhu_robust.search.sampling", type(self.template).__module__]

    def run(self, context: Context) -> Summary:
        last = json.loads(self.previous) if isinstance(self.previous, str) else self.previous.summary
        trials = self._updated(last)
        trials += self._drawn(trials)
        trials = [replace(t, is_protected=True) if t.number in self.named else t for t in trials]
        if new := [trial for trial in trials if trial.state == "waiting"]:
            first_rung = self.rungs[0] if self.rungs else None
            return as_review(trials, [Order(trial.number, first_rung, scored=True) for trial in new])
        halving = SuccessiveHalving(self.rungs, self.keep, self.at_least)
        orders, losers = halving.orders(trials), halving.losers(trials)
        if not (orders or ranked(trials)):
            raise EngineError(f"Every trial failed. The first of {len(trials)}: {trials[0].failure}")
        last_scores = [Order(t.number, len(t.curve), scored=True) for t in losers if t.bleu is None]
        return as_review(
            [replace(t, state="pruned") if t in losers else t for t in trials], last_scores + orders
        )

    def _updated(self, review: Summary) -> list[Trial]:
        trials = trials_in(review)
        for order in orders_in(review):
            label = str(order.number)
            validation = self.validations[label].summary if order.scored else None
            trials[order.number] = with_outcome(
                trials[order.number], order, self.trainings[label].summary, validation
            )
        return trials

    def _drawn(self, trials: list[Trial]) -> list[Trial]:
        count = self.size - len(trials)
        if self.sampler == "tpe":
            count = min(count, self.batch - sum(trial.state == "waiting" for trial in trials))
        if count <= 0 or not self.dimensions:
            return []
        from jhu_robust.search.sampling import draw  # Optuna is slow to import

        return draw(self.dimensions, self.sampler, self.seed, trials, count, self.template)


class Conclude(Step):
    """Chooses the ensemble. Its summary is the `search` of results.json."""

    kind = "conclude"
    version = 2
    needs = BESIDE_DRIVER

    review: Input
    dimensions: dict[str, Dimension]
    method: SearchMethod
    finalists: dict[str, str]
    """For each of those trials, the system that stage 2 made of it."""
    validations: dict[str, Input]
    """The validation of each of those systems, or the training of one that failed."""
    ensemble: int
    stage_2_settings: dict[str, dict[str, Any]]

    def slow_imports(self) -> Iterable[str]:
        return ["jhu_robust.search.sampling"]

    def run(self, context: Context) -> Search:
        from jhu_robust.search.sampling import importances

        trials = trials_in(self.review.summary)
        outcomes = {name: validation.summary for name, validation in self.validations.items()}
        failures = {name: outcome[FAILURE] for name, outcome in outcomes.items() if FAILURE in outcome}
        finalists = {name: system for name, system in self.finalists.items() if name not in failures}
        if not finalists:
            raise EngineError(f"Stage 2 failed for every trial. The first: {next(iter(failures.values()))}")
        continued = [replace(t, bleu=outcomes[t.name]["merit"]) for t in trials if t.name in finalists]
        members = ranked(continued)[: self.ensemble]
        sharing = best_sharing_a_vocabulary(continued, self.ensemble)
        if len(members) < self.ensemble:
            context.warn(
                f"search.ensemble asks for {self.ensemble} trials, but the search has only {len(members)}."
            )
        return {
            **self.method,
            "trials": list(map(_for_results, trials)),
            "finalists": finalists,
            "stage_2_failures": failures,
            "ensemble": self._systems(members),
            "one_vocabulary_ensemble": self._systems(sharing) if sharing != members else [],
            "importances": importances(self.dimensions, trials),
            "stage_2_settings": self.stage_2_settings,
        }

    def _systems(self, members: list[Trial]) -> list[str]:
        return [self.finalists[trial.name] for trial in members] if len(members) > 1 else []


def _for_results(trial: Trial) -> TrialRow:
    return {
        "trial": trial.name,
        "number": trial.number,
        "settings": trial.all_settings,
        "origin": trial.origin,
        "state": trial.state,
        "curve": trial.curve,
        "bleu": trial.bleu,
        "bleu_all": trial.bleu_all,
        "failure": trial.failure,
    }
