"""report.html: one file, with no script and nothing to fetch."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from jhu_robust.evaluation.trade_offs import printed_change
from jhu_robust.report.card import CAPTIONS, card_tables
from jhu_robust.report.curves import learning_curve
from jhu_robust.report.exhibits import Exhibit
from jhu_robust.report.histogram import score_histogram
from jhu_robust.report.search_tables import stage_1_table, stage_2_table
from jhu_robust.report.sections import study_sections
from jhu_robust.report.tables import SIGNIFICANT, score_table
from jhu_robust.results.card import CardComparison
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import Results


def render_report(results: Results, sections: dict[str, list[Exhibit]] | None = None) -> str:
    """`sections` spares drawing the studies' figures a second time."""
    return _render(
        "report.html.jinja",
        results=results,
        table=score_table(results),
        significant=SIGNIFICANT,
        sections=sections or study_sections(results),
    )


def render_filter_report(filter: FilteredCorpus) -> str:
    return _render("filter-report.html.jinja", filter=filter)


def render_card(card: CardComparison) -> str:
    return _render("card-report.html.jinja", card=card)


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("jhu_robust.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    helpers = (card_tables, learning_curve, printed_change, score_histogram, stage_1_table, stage_2_table)
    environment.globals |= {helper.__name__: helper for helper in helpers} | {"card_captions": CAPTIONS}
    return environment.get_template(template).render(**values)
