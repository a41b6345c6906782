"""Notes what a search has made of its trials, so that a grown search keeps it."""

from dataclasses import replace

from jhu_robust.recipe.graph.trials import second_stage_digest
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import ENSEMBLE
from jhu_robust.results.run import Results
from jhu_robust.search.history import History
from jhu_robust.workflow import RunStatus


def note_second_stages(history: History, recipe: Recipe, status: RunStatus) -> None:
    done = {step.name for step in status.having("cached", "done")}
    history.latest = [
        replace(record, stage_2=second_stage_digest(recipe, record.trial))
        if f"train {record.trial.name}-adapted" in done
        else record
        for record in history.latest
    ]


def note_best_ensemble(history: History, results: Results) -> None:
    if results["best"] == ENSEMBLE and "search" in results:
        members = results["search"]["ensemble"]
        if set(members) not in map(set, history.best_ensembles):
            history.best_ensembles.append(members)
