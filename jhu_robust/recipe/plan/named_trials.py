"""The trials that a recipe names, and the systems that it builds on them."""

from collections.abc import Sequence

from jhu_robust.errors import RecipeError
from jhu_robust.recipe.graph.graph import Graph, trial_number
from jhu_robust.recipe.graph.trials import with_settings
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.search import Trial


class NamedTrials:
    """`size` is the number of trials that the search will have at most."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        graph = Graph(recipe)
        self._recipe, self._names, self._built = recipe, graph.named_trials, graph.built_on_trials
        self.numbers = tuple(sorted(set(map(trial_number, self._names))))
        if beyond := [name for name in self._names if trial_number(name) >= size]:
            raise RecipeError(
                f"The recipe names {beyond[0]}, but the search has only {size} trials, counted from trial-00."
            )

    def continues(self, trial: Trial) -> bool:
        return f"{trial.name}-adapted" in self._names

    def check(self, trials: Sequence[Trial]) -> None:
        """Raises RecipeError as soon as the trials' settings are known, if the systems cannot be built."""
        if not self.numbers or self.numbers[-1] >= len(trials):
            return
        graph, template = Graph(self._recipe), self._recipe.systems[self._recipe.stages[0]]
        for trial in (trials[number] for number in self.numbers):
            if trial.failure:
                raise RecipeError(f"The recipe names {trial.name}, which has failed. {trial.failure}")
            graph.add(trial.name, with_settings(template, trial.all_settings))
        for name in self._built:
            for key, message in graph.systems[name].problems():
                raise RecipeError(f"{'.'.join(key)}: {message}")

    def build(self, graph: Graph, made: Sequence[str]) -> list[str]:
        """Puts the systems that rest on trials into the plan's graph, and returns their names."""
        if missing := [name for name in self._names if name not in made]:
            raise RecipeError(f"The recipe names {missing[0]}, which the search has not made.")
        for name in self._built:
            graph.add(name, self._recipe.systems[name])
        return self._built
