"""The page that compares two systems' translations, and the one that compares two runs."""

import json
from collections.abc import Iterator, Sequence

from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.report.breakdowns import score_records, signatures_of
from jhu_robust.report.exhibits import Bold, Exhibit, Record, render_page
from jhu_robust.report.tables import NO_SCORE, Row, ShownMetric
from jhu_robust.results.comparison import Comparison, RunComparison
from jhu_robust.results.scores import SIGNIFICANT

_LONGEST_VALUE = 60


def render_comparison(comparison: Comparison) -> str:
    """The comparison as one HTML page, which fetches nothing."""
    # The page's script draws the segments a few at a time, so that thousands open at once.
    return render_page(
        "comparison.html.jinja",
        comparison=comparison,
        verdicts=verdicts(comparison),
        overall=overall_exhibit(comparison),
        groups=list(group_exhibits(comparison)),
        words=list(word_exhibits(comparison)),
        for_script={key: value for key, value in comparison.items() if key != "scores"},
    )


def overall_exhibit(comparison: Comparison) -> Exhibit:
    (first, second), rows = comparison["systems"], list(comparison["scores"].values())
    table = [["metric", first, second, "difference", "p"]]
    for metric in _metrics(comparison):
        cells = _cells(metric, rows)
        for side, row in enumerate(rows):
            low, high = map(metric.rounded, metric.score(row).interval)
            text = f"{cells[side]}\n({low}–{high})"
            cells[side] = Bold(text) if isinstance(cells[side], Bold) else text
        table.append([metric.label, *cells])
    caption = (
        f"Scores on {rows[0]['segments']:,} segments, with their 95% intervals. The difference is {second} "
        f"minus {first}. Bold marks a significantly better score (paired bootstrap, p < {SIGNIFICANT})."
    )
    signatures = signatures_of(rows[0], _metrics(comparison))
    return Exhibit("scores", caption, _records(comparison, ""), table, signatures=signatures)


def group_exhibits(comparison: Comparison) -> Iterator[Exhibit]:
    (first, second), metrics = comparison["systems"], _metrics(comparison)
    by_system = [row.get("by", {}) for row in comparison["scores"].values()]
    for kind in dict.fromkeys(kind for kind, _ in comparison["groups"]):
        table = [[kind, "segments", *(first, second, "difference", "p") * len(metrics)]]
        for name in (name for name, row in by_system[0].items() if row["kind"] == kind):
            rows = [own[name] for own in by_system]
            cells = (cell for metric in metrics for cell in _cells(metric, rows))
            table.append([name, f"{rows[0]['segments']:,}", *cells])
        caption = (
            f"Scores by {kind}. The difference is {second} minus {first}. Bold marks a significantly better "
            f"score. Parts with fewer than {FEWEST_TO_TEST} segments are not tested. Expect one test in "
            "twenty to be significant by chance."
        )
        spans = [("", 2), *((metric.label, 4) for metric in metrics)]
        yield Exhibit(f"by-{kind}", caption, _records(comparison, kind), table, spans=spans)


def word_exhibits(comparison: Comparison) -> Iterator[Exhibit]:
    systems = comparison["systems"]
    for side, (letter, words) in enumerate(zip("ab", comparison["words"], strict=True)):
        rows = [(each["word"], each["in_references"], *each["right"]) for each in words]
        records: list[Record] = [
            dict(zip(("word", "in_references", *systems), row, strict=True)) for row in rows
        ]
        table = [["word", "reference", *systems], *([*map(str, row)] for row in rows)]
        caption = (
            f"Words of the reference that {systems[side]} gets right more often than {systems[1 - side]}. "
            "The columns show how often the reference has each word, and how often each system has it in "
            "the same segment."
        )
        yield Exhibit(f"words-{letter}", caption, records, table)


def verdicts(comparison: Comparison) -> list[str]:
    """What the paired tests allow one to say, in sentences."""
    rows = list(comparison["scores"].values())
    if rows[0]["segments"] < FEWEST_TO_TEST:
        return [TOO_FEW_TO_TEST]
    labels: dict[int | None, list[str]] = {}
    untested = []
    for metric in _metrics(comparison):
        if metric.score(rows[1]).p is None:
            untested.append(f"{metric.title} covers too few segments to show which system is better.")
        else:
            labels.setdefault(_winner(metric, rows), []).append(metric.title)
    return [
        f"The difference is not significant by {', '.join(names)}."
        if winner is None
        else f"{comparison['systems'][winner]} is significantly better by {', '.join(names)}."
        for winner, names in labels.items()
    ] + untested


def _cells(metric: ShownMetric, rows: Sequence[Row]) -> list[str]:
    """Gives both scores, their difference and its p-value. A significantly better score is bold."""
    if not metric.is_in(rows[0]):
        return [NO_SCORE] * 4
    first, second = (metric.score(row) for row in rows)
    cells = [metric.rounded(first.value), metric.rounded(second.value)]
    if (winner := _winner(metric, rows)) is not None:
        cells[winner] = Bold(cells[winner])
    is_tested = second.p is not None and rows[0]["segments"] >= FEWEST_TO_TEST
    return [*cells, metric.change(first.value, second.value), f"{second.p:.3f}" if is_tested else "–"]


def _winner(metric: ShownMetric, rows: Sequence[Row]) -> int | None:
    """Gives the place of the system that is significantly better, if there is one."""
    first, second = (metric.score(row).value for row in rows)
    return int((second > first) == metric.higher_is_better) if metric.star(rows[1]) else None


def _metrics(comparison: Comparison) -> list[ShownMetric]:
    return list(map(ShownMetric, comparison["metrics"]))


def _records(comparison: Comparison, kind: str) -> list[Record]:
    return [each for each in score_records(comparison["scores"], _metrics(comparison)) if each["by"] == kind]


def run_comparison_exhibits(comparison: RunComparison) -> list[Exhibit]:
    """The settings that differ, and then the scores that moved."""
    first, second = comparison["runs"]
    legend = f"A is {first}, and B is {second}."
    rows = [[each["key"], *map(_shown, each["values"])] for each in comparison["settings"]]
    if any(key.startswith("systems.(") for key, *_ in rows):
        note = " Two names in brackets are the chosen systems of A and B, or systems that those are built on."
    else:
        note = ""
    settings = Exhibit(
        "settings",
        f"The settings that differ. {legend}{note}" if rows else "The runs have the same settings.",
        [dict(zip(("setting", "a", "b"), row, strict=True)) for row in rows],
        [["setting", "A", "B"], *([key, *map(_shortened, values)] for key, *values in rows)],
    )
    table = [["system", "test set", "metric", "A", "B", "B − A", "p"]]
    records: list[Record] = []
    for each in comparison["scores"]:
        metric, (before, after), p = ShownMetric(each["metric"]), each["values"], each["p"]
        system = " / ".join(dict.fromkeys(each["systems"]))
        cells = [metric.rounded(before), metric.rounded(after), metric.change(before, after)]
        table.append(
            [system, each["test"], metric.label, *cells, each["doubt"] or ("–" if p is None else f"{p:.3f}")]
        )
        figures = {"metric": metric.name, "a": before, "b": after, "p": p, "doubt": each["doubt"]}
        records.append({"system": system, "test": each["test"], **figures})
    caption = f"The scores that changed, with a paired bootstrap test. {legend}"
    if not records:
        caption = "No score changed." if comparison["unchanged"] else "The runs have no test set in common."
    if unchanged := comparison["unchanged"]:
        caption += f" Scores that are the same in both runs: {unchanged}."
    for run, names in zip(comparison["runs"], comparison["only_in"], strict=True):
        caption += f" Only {run} has {', '.join(names)}." if names else ""
    return [settings, Exhibit("moved-scores", caption, records, table)]


def _shown(value: object) -> str:
    if value is None:
        return "(none)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
