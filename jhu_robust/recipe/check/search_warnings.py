"""What a recipe's search may say, but probably does not mean."""

from collections.abc import Iterator

from jhu_robust.recipe.check.search import never_drawn
from jhu_robust.recipe.graph.graph import Graph
from jhu_robust.recipe.graph.trials import inherited, rungs, typed_dimensions
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.search.space import combinations

_RATE = "training.learning_rate"
# Under `plateau` the rate stays as it is for as long as the training improves.
_HOLDS_ITS_RATE = ("constant", "plateau")


def search_warnings(graph: Graph) -> Iterator[str]:
    recipe, search = graph.recipe, graph.recipe.search
    made = (*graph.fixed_systems, *graph.built_on_trials, *recipe.left_out)
    for name, node in graph.systems.items():
        # A search makes its own second stages and ensemble, but nothing else that is built on stage 1.
        if not (node.has_weights or node.section.train) and name not in made:
            yield f"{name} is not made, since the search replaces one of its members."
        elif (
            name not in made
            and node.rests_on_a_student
            and graph.systems[recipe.stages[0]] not in node.lineage
        ):
            yield (
                f"{name} is not made, since the search replaces its teacher. "
                "Once the search has ended, give a trial's name as `distil_from`."
            )
    for key, value, cause in never_drawn(recipe):
        yield f"no trial can have {key}={value}, so that value is skipped. For example, {cause}"
    size, drawn = combinations(typed_dimensions(recipe)), search.trials - len(search.enqueue)
    if search.space.dimensions and drawn > size:
        yield f"the search space has only {size} combinations, so at most that many trials are drawn."
    if search.halving and not rungs(recipe):
        yield "a training has too few checkpoints for halving, so every trial is trained to its end."
    if search.sampler == "grid" and 0 < drawn < size:
        yield f"the grid has {size} combinations, but search.trials allows only {drawn} of them."
    yield from _rate_warnings(recipe)


def _rate_warnings(recipe: Recipe) -> Iterator[str]:
    (first, second), search = recipe.stages, recipe.search
    keys = {*search.space.dimensions, *(key for entry in search.enqueue for key in entry)}
    if not second or _RATE not in inherited(dict.fromkeys(keys), recipe):
        return
    own = recipe.systems[second].training.schedule
    schedules = {recipe.systems[first].training.schedule, *search.space.choices.get("training.schedule", ())}
    if own in _HOLDS_ITS_RATE and not schedules <= {own, "constant"}:
        yield (
            "stage 2 keeps running at each trial's learning rate, which was only the peak of stage 1's "
            f"schedule. That can cost much general BLEU. Set systems.{second}.{_RATE}, "
            "or search.stage_2_inherits=false."
        )
