"""Turns a recipe's graph into steps, and estimates what they will cost."""
