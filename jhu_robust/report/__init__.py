"""Tables, plots and pages, drawn from results and nothing else."""

from jhu_robust.report.comparison import render_comparison
from jhu_robust.report.tables import score_table_text
from jhu_robust.results.run import Results, read_results

__all__ = ["Results", "read_results", "render_comparison", "score_table_text"]
