"""What a search writes for further runs: a recipe with its winner's settings, and the list of its trials."""

import math
import shlex
from collections.abc import Sequence
from typing import Any

import yaml

from jhu_robust.evaluation.selection import BEST
from jhu_robust.evaluation.test_sets import COPY_SOURCE
from jhu_robust.recipe.graph.node import SystemNode
from jhu_robust.recipe.graph.outline import TRIAL_NAME
from jhu_robust.recipe.graph.trials import TrialTemplate
from jhu_robust.recipe.plan.search import SearchOutcome
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.schema import WITH_PRESETS
from jhu_robust.search.trial import Trial
from jhu_robust.system.arguments import without_arguments

BEST_RECIPE, TRIALS_LIST = "best.yaml", "trials.yaml"

_WIDTH = 110
_ARGUMENTS_ARE_LEFT_OUT = "# First copy each command's `arguments` from your recipe, as they may be secret.\n"


def best_recipe(outcome: SearchOutcome, best: str) -> str:
    """The winner takes the names of the search's templates. If an ensemble is best, its members come too."""
    graph, recipe = outcome.graph, outcome.graph.recipe
    chosen = [node.name for node in graph.systems[best].with_origins] if best in outcome.systems else []
    trials = [name for name in chosen if TRIAL_NAME.fullmatch(name) and not name.endswith("-adapted")]
    winner = (trials or list(outcome.finalists))[0]
    stages = list(dict.fromkeys([winner, outcome.finalists.get(winner, winner)]))
    scored = list(dict.fromkeys([*stages, *reversed(chosen), *graph.fixed_systems]))
    needed = graph.needed_for(scored, recipe.learned_corpora)
    helpers = [each.name for each in needed if each.what == "system" and each.name not in scored]
    names = {name: name for name in [*scored, *helpers]}
    # A template that also back-translates or filters must stay as it is.
    if not {*recipe.stages} & {*helpers}:
        names |= zip(stages, filter(None, recipe.stages), strict=False)
    content = _without_systems(recipe)
    content["systems"] = {
        new: _renamed(_pinned(graph.systems[old]), names) | ({"optional": True} if old in helpers else {})
        for old, new in names.items()
    }
    if recipe.scoring.baseline not in (None, COPY_SOURCE):
        content["scoring"]["baseline"] = names.get(recipe.scoring.baseline or "")
    for submission in content.get("submissions", {}).values():
        submission["system"] = names.get(submission.get("system", BEST), BEST)
    shown = without_arguments(content)
    text = yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, default_flow_style=None, width=_WIDTH)
    data = f" --data {shlex.quote(str(recipe.data))}" if recipe.data and "catalogue" in text else ""
    return (
        f"# The settings of {winner}, the winner of the search {recipe.run_name}.\n"
        f"# With the same --work, `jhu-robust run {BEST_RECIPE}{data}` trains nothing again.\n"
        + ("" if shown == content else _ARGUMENTS_ARE_LEFT_OUT)
        + text
    )


def trials_list(recipe: Recipe, trials: Sequence[Trial]) -> str:
    template = TrialTemplate.of(recipe)
    entries = (
        yaml.safe_dump(_entry(trial, template), default_flow_style=True, width=math.inf) for trial in trials
    )
    lines = (f"- {entry.strip()}  # {trial.name}\n" for trial, entry in zip(trials, entries, strict=True))
    return "".join(
        ["# As `search.enqueue`, this list repeats the search, and trains every trial to its end.\n", *lines]
    )


def _entry(trial: Trial, template: TrialTemplate) -> dict[str, Any]:
    usual, entry = template.completed(trial.settings, trial.implied), dict[str, dict[str, Any]]()
    for dotted, value in trial.all_settings.items():
        if dotted in trial.settings or usual.get(dotted) != value:
            section, key = dotted.split(".")
            entry.setdefault(section, {})[key] = value
    return entry


def _without_systems(recipe: Recipe) -> dict[str, Any]:
    """Each system has the top-level sections' values already, and every file has its whole path."""
    left_out = {"name", *WITH_PRESETS, "systems", "search", "studies", "only_studies", "only", "card"}
    left_out |= set() if recipe.filtered else {"filtering"}
    content = recipe.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=left_out)
    content["corpora"] = {name: content["corpora"][name] for name in recipe.uses}
    return {"scale": content.pop("scale"), **content}


def _pinned(system: SystemNode) -> dict[str, Any]:
    """With the defaults too, so that a later release makes the same system."""
    written, in_force = system.section.written(), system.in_force()
    if system.pretrained and system.section.kind == "pretrained":
        written["pretrained"] = system.pretrained.model_dump(mode="json", exclude_defaults=True)
    return written | {key: in_force[key] for key in (*WITH_PRESETS, "method") if key in in_force}


def _renamed(system: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    for key in ("continue_from", "distil_from", "based_on", "against"):
        if system.get(key):
            system[key] = names.get(system[key])
    for key in ("ensemble", "combine"):
        if system.get(key):
            system[key] = [names[name] for name in system[key]]
    return system
