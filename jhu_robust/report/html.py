"""report.html: one file, with no script and nothing to fetch."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from jhu_robust.report.curves import learning_curve
from jhu_robust.report.results import Results
from jhu_robust.report.search_tables import stage_1_table, stage_2_table
from jhu_robust.report.tables import SIGNIFICANT, score_table


def render_report(results: Results) -> str:
    environment = Environment(
        loader=PackageLoader("jhu_robust.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.globals |= {"stage_1_table": stage_1_table, "stage_2_table": stage_2_table}
    return environment.get_template("report.html.jinja").render(
        results=results, table=score_table(results), learning_curve=learning_curve, significant=SIGNIFICANT
    )
