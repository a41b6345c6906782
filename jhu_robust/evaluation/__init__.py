"""Translating validation and test sets, scoring them, and choosing or comparing systems."""

from jhu_robust.evaluation.comparing import compare_files, compare_outputs
from jhu_robust.evaluation.scored_files import ScoredFiles, ScoredText, read_scored_files
from jhu_robust.results.comparison import Comparison

__all__ = ["Comparison", "ScoredFiles", "ScoredText", "compare_files", "compare_outputs", "read_scored_files"]
