"""The steps that write reports."""

from dataclasses import dataclass

from jhu_robust.files import write_lines
from jhu_robust.report.results import read_results
from jhu_robust.workflow import Context, Input, Step, Summary

REPORT_FILE = "report.html"


@dataclass(frozen=True, eq=False)
class WriteReport(Step):
    kind = "report"
    version = 2

    results: Input

    def run(self, context: Context) -> Summary:
        from jhu_robust.report.html import render_report  # matplotlib is too slow to import for planning

        write_lines(context.output / REPORT_FILE, [render_report(read_results(self.results.path))])
        return {}


@dataclass(frozen=True, eq=False)
class WriteFilterReport(Step):
    """For one corpus that is filtered outside a recipe."""

    kind = "filter-report"

    corpus: str
    scores: Input
    selection: Input | None

    def run(self, context: Context) -> Summary:
        from jhu_robust.report.html import render_filter_report

        described = {"corpus": self.corpus, **self.scores.summary}
        described |= self.selection.summary if self.selection else {}
        write_lines(context.output / REPORT_FILE, [render_filter_report(described)])
        return {}
