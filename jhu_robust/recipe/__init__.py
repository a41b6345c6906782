"""Recipes: reading them, and turning them into a plan that can be run."""

from jhu_robust.recipe.loading import load_recipe, load_site
from jhu_robust.recipe.recipe import Recipe
from jhu_robust.recipe.run import Run

__all__ = ["Recipe", "Run", "load_recipe", "load_site"]
