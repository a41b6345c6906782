"""Translating validation and test sets, scoring them, and choosing or comparing systems."""

from jhu_robust.evaluation.comparing import compare_files, compare_outputs
from jhu_robust.evaluation.scored_files import ScoredText
from jhu_robust.results.comparison import Comparison

__all__ = ["Comparison", "ScoredText", "compare_files", "compare_outputs"]
