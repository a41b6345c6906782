"""Tables, plots and report.html, from results.json and nothing else."""

from jhu_robust.report.tables import score_table_text
from jhu_robust.results.run import Results, read_results

__all__ = ["Results", "read_results", "score_table_text"]
