"""Finds the markup of a line: Markdown, LaTeX, subtitle tags and escapes, beside HTML."""
