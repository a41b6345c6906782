"""The steps that write reports."""

from collections.abc import Iterable
from dataclasses import field
from typing import cast

from jhu_robust.files import write_lines
from jhu_robust.notices import ABOUT_THE_MACHINE
from jhu_robust.report.exhibits import font_warnings
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import read_results
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step
from jhu_robust.workflow.step import EarlierWarnings

REPORT_FILE = "report.html"
EXHIBITS = "exhibits"


class WriteReport(Step):
    kind = "report"
    needs = BESIDE_DRIVER
    version = 8

    results: Input
    warnings: Input = field(default_factory=EarlierWarnings)

    def slow_imports(self) -> Iterable[str]:
        return ["jhu_robust.report.html"]

    def run(self, context: Context) -> None:
        from jhu_robust.report.html import RunReport  # matplotlib is too slow to import for planning

        report = RunReport(read_results(self.results.path))
        write_lines(context.output / REPORT_FILE, [report.html(_listed(self.warnings))])
        for exhibit in report.exhibits:
            exhibit.write(context.output / EXHIBITS)
        for warning in font_warnings(report.exhibits):
            context.warn(warning)


class WriteFilterReport(Step):
    """For one corpus that is filtered outside a recipe."""

    kind = "filter-report"
    version = 5
    needs = BESIDE_DRIVER

    corpus: str
    scores: Input
    selection: Input | None
    warnings: Input = field(default_factory=EarlierWarnings)

    def run(self, context: Context) -> None:
        from jhu_robust.report.html import render_filter_report

        selected = self.selection.summary if self.selection else {}
        described = cast(FilteredCorpus, {"corpus": self.corpus, **self.scores.summary, **selected})
        write_lines(context.output / REPORT_FILE, [render_filter_report(described, _listed(self.warnings))])


def _listed(warnings: Input) -> list[str]:
    """Leaves out the warnings about the machine, which say nothing about the results."""
    return [
        f"{step}: {warning}"
        for step, own in warnings.summary.items()
        for warning in own
        if not warning.startswith(ABOUT_THE_MACHINE)
    ]
