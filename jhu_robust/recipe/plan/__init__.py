"""Turns a recipe's graph into steps."""
