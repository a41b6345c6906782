"""Tables of several systems on one test set: as a whole, and by domain, length and noise."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.tables import ShownMetric
from jhu_robust.results.scores import SIGNIFICANT, MetricScore

Row = Mapping[str, Any]
"""One system's fields of `score --json`."""

WHOLE = "all"

BOLD_MEANS = (
    "Bold marks the best score and those that are not significantly worse (paired bootstrap, p < "
    f"{SIGNIFICANT})."
)

_MOST_GROUPS_ACROSS = 7


def is_marked_best(row: Row, metric: ShownMetric, systems: int) -> bool:
    return systems > 1 and row["segments"] >= FEWEST_TO_TEST and metric.name in row.get("among_best", ())


def score_cell(row: Row, metric: ShownMetric) -> str:
    return metric.rounded(metric.score(row).value) + metric.star(row)


def score_records(rows: Mapping[str, Row], metrics: Sequence[ShownMetric]) -> list[Record]:
    """One record for each system, part of the test set and metric."""
    records: list[Record] = []
    for system, whole in rows.items():
        for group, row in [(WHOLE, whole), *whole.get("by", {}).items()]:
            for metric in metrics:
                value, (low, high), p, signature = MetricScore.in_row(row, metric.name)
                place = {
                    "system": system,
                    "by": row.get("kind", ""),
                    "group": group,
                    "segments": row["segments"],
                }
                figures = {"metric": metric.name, "score": value, "low": low, "high": high, "p": p}
                is_best = is_marked_best(row, metric, len(rows))
                records.append({**place, **figures, "among_best": int(is_best), "signature": signature})
    return records


def whole_exhibit(rows: Mapping[str, Row], metrics: Sequence[ShownMetric], baseline: str | None) -> Exhibit:
    table = [["system", *(metric.label for metric in metrics)]]
    table += [[system, *(score_cell(row, metric) for metric in metrics)] for system, row in rows.items()]
    bold = {
        (number, column)
        for number, row in enumerate(rows.values(), 1)
        for column, metric in enumerate(metrics, 1)
        if is_marked_best(row, metric, len(rows))
    }
    caption = f"Scores on {next(iter(rows.values()))['segments']:,} segments.{_legend(rows, baseline)}"
    records = [record for record in score_records(rows, metrics) if not record["by"]]
    return Exhibit("scores", caption, records, table, bold=bold)


def breakdown_exhibits(
    rows: Mapping[str, Row], metrics: Sequence[ShownMetric], baseline: str | None, test: str = ""
) -> Iterator[Exhibit]:
    """One table for each metric and each way of dividing the test set."""
    groups, records = next(iter(rows.values())).get("by", {}), score_records(rows, metrics)
    for kind in dict.fromkeys(group["kind"] for group in groups.values()):
        names = [name for name, group in groups.items() if group["kind"] == kind]
        parts = [[*(row["by"][name] for name in names), row] for row in rows.values()]
        notes = _legend(rows, baseline)
        if kind == "noise":
            notes += " A segment counts under each kind of noise that it has."
        if len(rows) > 1 and any(part["segments"] < FEWEST_TO_TEST for part in parts[0]):
            notes += f" Parts with fewer than {FEWEST_TO_TEST} segments are not tested for significance."
        for metric in metrics:
            table = [["system", *names, WHOLE], ["segments", *(f"{part['segments']:,}" for part in parts[0])]]
            table += [
                [system, *(score_cell(p, metric) for p in own)]
                for system, own in zip(rows, parts, strict=True)
            ]
            bold = {
                (number, column)
                for number, own in enumerate(parts, 2)
                for column, part in enumerate(own, 1)
                if is_marked_best(part, metric, len(rows))
            }
            if len(names) > _MOST_GROUPS_ACROSS:
                table[0][0] = kind
                table, bold = list(map(list, zip(*table, strict=True))), {place[::-1] for place in bold}
            yield Exhibit(
                "-".join(filter(None, [test, metric.name, "by", kind])),
                f"{metric.label} by {kind}{f' on {test}' if test else ''}.{notes}",
                [each for each in records if each["metric"] == metric.name and each["by"] in (kind, "")],
                table,
                bold=bold,
            )


def _legend(rows: Mapping[str, Row], baseline: str | None) -> str:
    if len(rows) == 1:
        return ""
    if next(iter(rows.values()))["segments"] < FEWEST_TO_TEST:
        return f" {TOO_FEW_TO_TEST}"
    return f" {BOLD_MEANS}" + (f" * marks a significant difference from {baseline}." if baseline else "")
