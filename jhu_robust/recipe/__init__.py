"""Recipes: reading them, and turning them into a plan that can be run."""

from jhu_robust.recipe.comparing_runs import compare_runs
from jhu_robust.recipe.diagnosis import Finding, diagnose
from jhu_robust.recipe.filtering_files import FilterResult, filter_bitext
from jhu_robust.recipe.load.loading import load_recipe
from jhu_robust.recipe.load.site import load_site
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.run import Run
from jhu_robust.results.comparison import RunComparison

__all__ = [
    "FilterResult",
    "Finding",
    "Recipe",
    "Run",
    "RunComparison",
    "compare_runs",
    "diagnose",
    "filter_bitext",
    "load_recipe",
    "load_site",
]
