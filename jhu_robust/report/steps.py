"""The step that writes the report."""

from dataclasses import dataclass

from jhu_robust.files import write_lines
from jhu_robust.report.results import read_results
from jhu_robust.workflow import Context, Input, Step, Summary

REPORT_FILE = "report.html"


@dataclass(frozen=True, eq=False)
class WriteReport(Step):
    kind = "report"

    results: Input

    def run(self, context: Context) -> Summary:
        from jhu_robust.report.html import render_report  # matplotlib is too slow to import for planning

        write_lines(context.output / REPORT_FILE, [render_report(read_results(self.results.path))])
        return {}
