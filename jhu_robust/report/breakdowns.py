"""Tables of several systems on one test set: as a whole, and by domain, length and noise."""

from collections.abc import Iterator, Mapping, Sequence

from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.tables import Row, ShownMetric
from jhu_robust.results.scores import SIGNIFICANT

WHOLE = "all"

BOLD_MEANS = (
    "Bold marks the best score and those that are not significantly worse (paired bootstrap, p < "
    f"{SIGNIFICANT})."
)

_MOST_GROUPS_ACROSS = 7


def score_records(rows: Mapping[str, Row], metrics: Sequence[ShownMetric]) -> list[Record]:
    """One record for each system, part of the test set and metric."""
    records: list[Record] = []
    for system, whole in rows.items():
        for group, row in [(WHOLE, whole), *whole.get("by", {}).items()]:
            place = {"system": system, "by": row.get("kind", ""), "group": group, "segments": row["segments"]}
            for metric in (each for each in metrics if each.is_in(row)):
                value, (low, high), p, signature = metric.score(row)
                figures = {"metric": metric.name, "score": value, "low": low, "high": high, "p": p}
                is_best = metric.is_best(row, len(rows))
                records.append({**place, **figures, "among_best": int(is_best), "signature": signature})
    return records


def whole_exhibit(rows: Mapping[str, Row], metrics: Sequence[ShownMetric], baseline: str | None) -> Exhibit:
    table = [["system", *(metric.label for metric in metrics)]]
    table += [[system, *(metric.cell(row, len(rows)) for metric in metrics)] for system, row in rows.items()]
    caption = f"Scores on {next(iter(rows.values()))['segments']:,} segments.{_legend(rows, baseline)}"
    records = [record for record in score_records(rows, metrics) if not record["by"]]
    signatures = signatures_of(next(iter(rows.values())), metrics)
    return Exhibit("scores", caption, records, table, signatures=signatures)


def signatures_of(row: Row, metrics: Sequence[ShownMetric]) -> list[str]:
    return [f"{metric.title} {metric.score(row).signature}" for metric in metrics if metric.is_in(row)]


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
        for metric in (each for each in metrics if each.is_in(parts[0][-1])):
            table = [["system", *names, WHOLE], ["segments", *(f"{part['segments']:,}" for part in parts[0])]]
            for system, own in zip(rows, parts, strict=True):
                table.append([system, *(metric.cell(part, len(rows)) for part in own)])
            if len(names) > _MOST_GROUPS_ACROSS:
                table[0][0] = kind
                table = list(map(list, zip(*table, strict=True)))
            yield Exhibit(
                "-".join(filter(None, [test, metric.name, "by", kind])),
                f"{metric.label} by {kind}{f' on {test}' if test else ''}.{notes}",
                [each for each in records if each["metric"] == metric.name and each["by"] in (kind, "")],
                table,
            )


def _legend(rows: Mapping[str, Row], baseline: str | None) -> str:
    if len(rows) == 1:
        return ""
    if next(iter(rows.values()))["segments"] < FEWEST_TO_TEST:
        return f" {TOO_FEW_TO_TEST}"
    return f" {BOLD_MEANS}" + (f" * marks a significant difference from {baseline}." if baseline else "")
