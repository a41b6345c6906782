"""Tables, plots and report.html, from results.json and nothing else."""

from jhu_robust.report.results import Results, read_results
from jhu_robust.report.tables import score_table_text

__all__ = ["Results", "read_results", "score_table_text"]
