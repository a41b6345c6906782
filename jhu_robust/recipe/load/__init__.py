"""Reads a recipe: its files, scales, presets and overrides, with the place where each value was written."""
