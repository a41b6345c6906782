"""The table of scores: a row for each system, in-domain and general sets side by side."""

from typing import NamedTuple

from jhu_robust.errors import InputError
from jhu_robust.metrics.registry import STANDARD_METRICS, metric_info
from jhu_robust.results.run import ScoreResults
from jhu_robust.results.scores import MetricInfo, MetricScore, ScoreRow, TradeOff

SIGNIFICANT = 0.05


class Column(NamedTuple):
    test: str
    label: str


class ShownMetric(NamedTuple):
    name: str
    label: str
    decimals: int

    @classmethod
    def of(cls, info: MetricInfo) -> "ShownMetric":
        """An arrow marks a metric for which lower is better."""
        return cls(
            info["name"],
            info["label"] if info["higher_is_better"] else f"{info['label']} ↓",
            info["decimals"],
        )

    def score(self, row: ScoreRow) -> MetricScore:
        return MetricScore.in_row(row, self.name)

    def rounded(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"


class ScoreTable(NamedTuple):
    columns: list[Column]
    metrics: list[ShownMetric]
    rows: dict[str, list[ScoreRow]]
    signatures: list[str]
    published: dict[tuple[str, str], float]
    """BLEU by system and test set."""
    flags: dict[str, str]
    """For each system that gained in-domain and lost on general text, by how much."""


def score_table(results: ScoreResults) -> ScoreTable:
    first = results["copy_source"]
    columns = [Column(s["test"], s["role"] + (", generated" if s["generated"] else "")) for s in first]
    rows: dict[str, list[ScoreRow]] = {}
    for score in first + results["scores"]:
        rows.setdefault(score["system"], []).append(score)
    for system, scores in rows.items():
        if [score["test"] for score in scores] != [column.test for column in columns]:
            raise InputError(f"The results are damaged: '{system}' does not have one score on each test set.")
    metrics = list(map(ShownMetric.of, [*map(metric_info, STANDARD_METRICS), *results.get("metrics", [])]))
    return ScoreTable(
        columns,
        metrics,
        rows,
        [f"{metric.label} {metric.score(first[0]).signature}" for metric in metrics],
        {(figure["system"], figure["test"]): figure["bleu"] for figure in results.get("published", [])},
        {flag["system"]: _in_words(flag) for flag in results.get("trade_offs", [])},
    )


def _in_words(flag: TradeOff) -> str:
    gains, losses = (
        " and ".join(f"{abs(change):.1f} on {test}" for test, change in side.items())
        for side in (flag["gains"], flag["losses"])
    )
    return f"Against {flag['against']}, {flag['system']} gains BLEU {gains}, but loses {losses}."


def score_table_text(results: ScoreResults) -> str:
    """Plain text of its natural width, so that a narrow terminal or a log loses no figure."""
    table = score_table(results)

    def cell(row: ScoreRow, metric: ShownMetric) -> str:
        value, (low, high), p, _ = metric.score(row)
        mark = "*" if p is not None and p < SIGNIFICANT else " "
        return f"{metric.rounded(value):>{value_widths[metric]}} ±{metric.rounded((high - low) / 2)}{mark}"

    def cells(row: ScoreRow) -> str:
        published = table.published.get((row["system"], row["test"]))
        shown = " ".join(cell(row, metric).ljust(cell_widths[metric]) for metric in table.metrics)
        return f"{shown}{published:10.1f}" if published else shown

    every_row = [row for rows in table.rows.values() for row in rows]
    value_widths = {
        metric: max(
            5, len(metric.label), *(len(metric.rounded(metric.score(row).value)) for row in every_row)
        )
        for metric in table.metrics
    }
    cell_widths = {metric: max(len(cell(row, metric)) for row in every_row) for metric in table.metrics}
    metrics = " ".join(
        each.label.rjust(value_widths[each]).ljust(cell_widths[each]) for each in table.metrics
    )
    if table.published:
        metrics += f"{'published':>10}"
    lines = [
        ["", *(column.test for column in table.columns)],
        ["", *(f"({column.label})" for column in table.columns)],
        ["system", *[metrics] * len(table.columns)],
    ]
    for system, scores in table.rows.items():
        name = f"{system} (best)" if system == results["best"] else system
        lines.append([f"{name} !" if system in table.flags else name, *map(cells, scores)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    legend = (
        f"± is half the 95% interval; * differs from {results['baseline']} (paired bootstrap, "
        f"p < {SIGNIFICANT}).\nThe best system was chosen on validation data."
    )
    rows = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    notes = [f"! {flag}" for flag in table.flags.values()]
    if table.published:
        notes.append(f"Published BLEU is from {results['published'][0]['source']}; it was not measured here.")
    return "\n".join([*rows, "", *notes, legend, *table.signatures])
