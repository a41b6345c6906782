"""The comparison page. Its script draws the segments a page at a time, so thousands open at once."""

from jhu_robust.report.comparison.tables import group_exhibits, overall_exhibit, verdicts, word_exhibits
from jhu_robust.report.pages import render_page
from jhu_robust.results.comparison import Comparison
from jhu_robust.results.scores import MetricScore


def render_comparison(comparison: Comparison) -> str:
    """The comparison as one HTML page, which fetches nothing."""
    first = next(iter(comparison["scores"].values()))
    return render_page(
        "comparison/page.html.jinja",
        comparison=comparison,
        verdicts=verdicts(comparison),
        overall=overall_exhibit(comparison),
        groups=list(group_exhibits(comparison)),
        words=list(word_exhibits(comparison)),
        signatures={
            each["label"]: MetricScore.in_row(first, each["name"]).signature for each in comparison["metrics"]
        },
        for_script={key: value for key, value in comparison.items() if key != "scores"},
    )
