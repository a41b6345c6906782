"""The reports of a run, a filter and a card. They have no script."""

from collections.abc import Sequence

from jhu_robust.metrics.groups import FEWEST_TO_TEST
from jhu_robust.report.breakdowns import is_marked_best
from jhu_robust.report.card import card_exhibits, worst_segments_exhibit
from jhu_robust.report.curves import learning_curve
from jhu_robust.report.histogram import score_histogram
from jhu_robust.report.pages import render_page
from jhu_robust.report.run_tables import filter_exhibit
from jhu_robust.report.sections import RunExhibits, run_exhibits
from jhu_robust.report.tables import score_table
from jhu_robust.results.card import CardComparison
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import Results
from jhu_robust.results.scores import SIGNIFICANT


def render_report(results: Results, exhibits: RunExhibits | None = None, warnings: Sequence[str] = ()) -> str:
    """Giving the `exhibits` spares drawing their figures a second time."""
    return render_page(
        "report.html.jinja",
        results=results,
        warnings=warnings,
        table=score_table(results),
        significant=SIGNIFICANT,
        fewest_to_test=FEWEST_TO_TEST,
        exhibits=exhibits or run_exhibits(results),
        is_marked_best=is_marked_best,
        learning_curve=learning_curve,
        score_histogram=score_histogram,
    )


def render_filter_report(filter: FilteredCorpus, warnings: Sequence[str] = ()) -> str:
    return render_page(
        "filter-report.html.jinja",
        filter=filter,
        warnings=warnings,
        levels=filter_exhibit(filter),
        score_histogram=score_histogram,
    )


def render_card(card: CardComparison) -> str:
    return render_page(
        "card-report.html.jinja", card=card, tables=[*card_exhibits(card), worst_segments_exhibit(card)]
    )
