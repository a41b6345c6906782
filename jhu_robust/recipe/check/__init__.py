"""Finds what cannot work in a recipe, and what it probably does not mean, before any work starts."""
