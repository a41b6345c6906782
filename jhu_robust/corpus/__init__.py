"""Parallel text: reading it in the formats it is published in, and cleaning it."""

from jhu_robust.corpus.cleaning import CleaningSettings
from jhu_robust.corpus.corpus_file import CorpusFormat
from jhu_robust.corpus.lines import decode_lines, read_lines
from jhu_robust.corpus.reading import read_pairs, read_segments

__all__ = ["CleaningSettings", "CorpusFormat", "decode_lines", "read_lines", "read_pairs", "read_segments"]
