"""A generated corpus: French, German and Japanese against English, in a plain and a chat register."""

from jhu_robust.corpus.demo.generation import Register, Split, generate

__all__ = ["Register", "Split", "generate"]
