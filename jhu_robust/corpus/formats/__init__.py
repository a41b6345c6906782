"""One reader per file format. `jhu_robust.corpus.reading` chooses among them."""
