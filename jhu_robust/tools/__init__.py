"""Jobs that use a recipe but are no part of one: filtering a bitext, comparing runs, checking a machine."""

from jhu_robust.results.comparison import RunComparison
from jhu_robust.tools.comparing_runs import compare_runs
from jhu_robust.tools.diagnosis import Finding, diagnose
from jhu_robust.tools.filtering import FilterResult, filter_bitext

__all__ = ["FilterResult", "Finding", "RunComparison", "compare_runs", "diagnose", "filter_bitext"]
