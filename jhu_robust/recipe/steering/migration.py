"""The history of a search that was stored without one, from the run's status and its cache."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from jhu_robust.errors import InputError
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.steering.facts import search_facts
from jhu_robust.recipe.steering.outcomes import note_best_ensemble, note_second_stages
from jhu_robust.recipe.steering.texts import text_fact
from jhu_robust.recipe.stored import recipe_of
from jhu_robust.results.run import read_results
from jhu_robust.search import Order, Trial
from jhu_robust.search.history import History, TrialRecord
from jhu_robust.search.steps import Review, orders_in, trials_in
from jhu_robust.workflow import RunStatus, Step, read_status
from jhu_robust.workflow.store import Store

_TRAINING = re.compile(r"train (trial-\d+)(?: to checkpoint (\d+))?")


def recovered_history(run: Path, text_steps: dict[str, Step]) -> History | None:
    """None where the run has had no search, or too little is left of it. Its trainings then still count."""
    with suppress(FileNotFoundError, InputError, ValidationError):
        recipe, status = Recipe.model_validate(recipe_of(run)), read_status(run)
        keys = [step.key or "" for step in status.having("cached", "done")]
        reviews = [Store(run.parent).manifest(key) for key in keys if key.startswith(f"{Review.kind}-")]
        if recipe.search.enabled and reviews and (last := reviews[-1]):
            orders, begun = {order.number: order for order in orders_in(last.summary)}, _begun(status)
            records = []
            for trial in trials_in(last.summary):
                order = orders.get(trial.number)
                is_begun = order and (trial.name, order.checkpoints) in begun
                trial = replace(trial, origin=trial.origin or recipe.search.sampler)
                records.append(TrialRecord(trial, order if is_begun else _last_order(trial)))
            history = History(search_facts(recipe, None), latest=records)
            history.facts.training.update(_texts(text_steps, status, Store(run.parent)))
            note_second_stages(history, recipe, status)
            with suppress(FileNotFoundError, InputError):
                note_best_ensemble(history, read_results(run))
            return history
    return None


def _texts(steps: dict[str, Step], status: RunStatus, store: Store) -> Iterator[tuple[str, str]]:
    keys = {step.name: step.key for step in status.having("cached", "done")}
    for label, step in steps.items():
        if (key := keys.get(step.name)) and (manifest := store.manifest(key)):
            yield label, text_fact({name: file.sha256 for name, file in manifest.files.items()})


def _begun(status: RunStatus) -> set[tuple[str, int | None]]:
    steps = (step for step in status.steps if step.state != "waiting" or step.detail.startswith("was "))
    found = filter(None, (_TRAINING.fullmatch(step.name) for step in steps))
    return {(match[1], int(match[2]) if match[2] else None) for match in found}


def _last_order(trial: Trial) -> Order | None:
    if trial.state == "waiting":
        return None
    return Order(trial.number, None if trial.has_ended else len(trial.curve), scored=trial.bleu is not None)
