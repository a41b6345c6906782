"""The tables of a comparison of two systems."""

from collections.abc import Iterator, Sequence

from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.report.breakdowns import Row, score_records
from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.tables import ShownMetric
from jhu_robust.results.comparison import Comparison
from jhu_robust.results.scores import SIGNIFICANT


def overall_exhibit(comparison: Comparison) -> Exhibit:
    (first, second), rows = comparison["systems"], list(comparison["scores"].values())
    table, bold = [["metric", first, second, "difference", "p"]], set()
    for metric in _metrics(comparison):
        cells, winner = _cells(metric, rows)
        intervals = ("–".join(map(metric.rounded, metric.score(row).interval)) for row in rows)
        bold |= set() if winner is None else {(len(table), 1 + winner)}
        table.append(
            [metric.label, *(f"{a}\n({b})" for a, b in zip(cells, intervals, strict=False)), *cells[2:]]
        )
    caption = (
        f"Scores on {rows[0]['segments']:,} segments, with their 95% intervals. The difference is "
        f"{second} minus "
        f"{first}. Bold marks a significantly better score (paired bootstrap, p < {SIGNIFICANT})."
    )
    return Exhibit("scores", caption, _records(comparison, ""), table, bold=bold)


def group_exhibits(comparison: Comparison) -> Iterator[Exhibit]:
    (first, second), metrics = comparison["systems"], _metrics(comparison)
    by_system = [row.get("by", {}) for row in comparison["scores"].values()]
    for kind in dict.fromkeys(kind for kind, _ in comparison["groups"]):
        table, bold = [[kind, "segments", *("A", "B", "B − A", "p") * len(metrics)]], set()
        for name in (name for name, row in by_system[0].items() if row["kind"] == kind):
            rows = [own[name] for own in by_system]
            table.append([name, f"{rows[0]['segments']:,}"])
            for metric in metrics:
                cells, winner = _cells(metric, rows)
                bold |= set() if winner is None else {(len(table) - 1, len(table[-1]) + winner)}
                table[-1] += cells
        caption = (
            f"Scores by {kind}. A is {first}, and B is {second}. Bold marks a significantly better score. "
            f"Parts with fewer than {FEWEST_TO_TEST} segments are not tested. Expect one test in twenty to "
            "be significant by chance."
        )
        spans = [("", 2), *((metric.label, 4) for metric in metrics)]
        yield Exhibit(f"by-{kind}", caption, _records(comparison, kind), table, bold=bold, spans=spans)


def word_exhibits(comparison: Comparison) -> Iterator[Exhibit]:
    systems = comparison["systems"]
    for side, (letter, words) in enumerate(zip("ab", comparison["words"], strict=True)):
        rows = [(each["word"], each["in_references"], *each["right"]) for each in words]
        records: list[Record] = [
            dict(zip(("word", "in_references", *systems), row, strict=True)) for row in rows
        ]
        table = [["word", "reference", "A", "B"], *([*map(str, row)] for row in rows)]
        caption = (
            f"Words of the reference that {systems[side]} gets right more often than {systems[1 - side]}. "
            f"The columns show how often the reference has each word, and how often A ({systems[0]}) and B "
            f"({systems[1]}) have it in the same segment."
        )
        yield Exhibit(f"words-{letter}", caption, records, table)


def verdicts(comparison: Comparison) -> list[str]:
    """What the paired tests allow one to say, in sentences."""
    rows = list(comparison["scores"].values())
    if rows[0]["segments"] < FEWEST_TO_TEST:
        return [TOO_FEW_TO_TEST]
    labels: dict[int | None, list[str]] = {}
    for metric in _metrics(comparison):
        labels.setdefault(_cells(metric, rows)[1], []).append(metric.label.removesuffix(" ↓"))
    return [
        f"The difference is not significant by {', '.join(names)}."
        if winner is None
        else f"{comparison['systems'][winner]} is significantly better by {', '.join(names)}."
        for winner, names in labels.items()
    ]


def _cells(metric: ShownMetric, rows: Sequence[Row]) -> tuple[list[str], int | None]:
    """Both scores, their difference and its p-value; and which system is significantly better, if one is."""
    first, second = (metric.score(row) for row in rows)
    p = second.p if rows[0]["segments"] >= FEWEST_TO_TEST else None
    cells = [
        metric.rounded(first.value),
        metric.rounded(second.value),
        metric.change(first.value, second.value),
    ]
    is_shown = p is not None and p < SIGNIFICANT
    winner = int((second.value > first.value) == metric.higher_is_better) if is_shown else None
    return [*cells, "–" if p is None else f"{p:.3f}"], winner


def _metrics(comparison: Comparison) -> list[ShownMetric]:
    return list(map(ShownMetric.of, comparison["metrics"]))


def _records(comparison: Comparison, kind: str) -> list[Record]:
    return [each for each in score_records(comparison["scores"], _metrics(comparison)) if each["by"] == kind]
