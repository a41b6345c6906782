"""Carries a search from one run of its recipe to the next, however the recipe has changed in between."""
