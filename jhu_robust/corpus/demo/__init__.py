"""A generated corpus: French, German and Japanese against English, in a plain and a chat register.

`lexicon` and `phrases` have a row for each word in four languages. The samplers draw meanings that belong to
no language, each language's module words them, and `chat` makes them casual. To add a word, add a row. Its
forms must differ from those of every other word of its class, even when misspelt. The tests check this.
"""

from jhu_robust.corpus.demo.generation import Register, Split, generate

__all__ = ["Register", "Split", "generate"]
