"""The table of scores: a row for each system, in-domain and general sets side by side."""

from collections.abc import Iterator, Mapping
from itertools import islice
from statistics import fmean, stdev
from typing import Any, NamedTuple

from jhu_robust.errors import InputError
from jhu_robust.metrics.groups import FEWEST_TO_TEST, TOO_FEW_TO_TEST
from jhu_robust.metrics.registry import STANDARD_METRICS, metric_info
from jhu_robust.report.exhibits import Bold
from jhu_robust.results.run import ScoreResults
from jhu_robust.results.scores import SIGNIFICANT, MetricInfo, MetricScore, ScoreRow, TradeOff, printed_change
from jhu_robust.wording import aligned

Row = Mapping[str, Any]

NO_SCORE = "–"
"""Stands where a metric had nothing to score, as `terms` in a text without terms."""


class Column(NamedTuple):
    test: str
    label: str


class ShownMetric:
    """Puts a metric's scores into words. A row has one system's fields of `score --json`."""

    def __init__(self, info: MetricInfo) -> None:
        self.name, self.title, self.decimals = info["name"], info["label"], info["decimals"]
        self.higher_is_better = info["higher_is_better"]
        self.label = self.title if self.higher_is_better else f"{self.title} ↓"

    def is_in(self, row: Row) -> bool:
        return self.name in row

    def score(self, row: Row) -> MetricScore:
        return MetricScore.in_row(row, self.name)

    def star(self, row: Row) -> str:
        """Marks a significant difference from the baseline. A few segments cannot show one."""
        p = self.score(row).p if self.is_in(row) else None
        return "*" if p is not None and p < SIGNIFICANT and row["segments"] >= FEWEST_TO_TEST else ""

    def is_best(self, row: Row, systems: int) -> bool:
        return systems > 1 and row["segments"] >= FEWEST_TO_TEST and self.name in row.get("among_best", ())

    def cell(self, row: Row, systems: int) -> str:
        if not self.is_in(row):
            return NO_SCORE
        text = self.rounded(self.score(row).value) + self.star(row)
        return Bold(text) if self.is_best(row, systems) else text

    def small_print(self, row: Row) -> list[str]:
        """Gives a score's interval, and its test against the baseline."""
        _, (low, high), p, _ = self.score(row)
        if row["bleu_p"] is None:
            test = "baseline"
        elif p is None or row["segments"] < FEWEST_TO_TEST:
            test = "too few segments to test"
        else:
            test = f"p = {p:.3f}"
        return [f"{self.rounded(low)}–{self.rounded(high)}", test]

    def rounded(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def change(self, before: float, after: float) -> str:
        return f"{printed_change(before, after, self.decimals):+z.{self.decimals}f}"


class Spread(NamedTuple):
    """One score of systems that differ only in their seeds."""

    test: str
    metric: ShownMetric
    mean: float
    deviation: float
    lowest: float
    highest: float

    @property
    def in_words(self) -> str:
        return f"{self.metric.rounded(self.mean)} ± {self.metric.rounded(self.deviation)}"


class ScoreTable:
    def __init__(self, results: ScoreResults) -> None:
        first = results["copy_source"]
        self.columns = [
            Column(s["test"], s["role"] + (", generated" if s["generated"] else "")) for s in first
        ]
        self.rows: dict[str, list[ScoreRow]] = {}
        for score in first + results["scores"]:
            self.rows.setdefault(score["system"], []).append(score)
        for system, scores in self.rows.items():
            if [score["test"] for score in scores] != [column.test for column in self.columns]:
                raise InputError(
                    f"The results are damaged: '{system}' does not have one score on each test set."
                )
        self.metrics = list(
            map(ShownMetric, [*map(metric_info, STANDARD_METRICS), *results.get("metrics", [])])
        )
        self.signatures = [
            f"{metric.title} {metric.score(row).signature}"
            for metric in self.metrics
            for row in islice(filter(metric.is_in, first), 1)
        ]
        self.published = {(s["system"], s["test"]): s["bleu"] for s in results.get("published", [])}
        self.flags: dict[str, str] = {}
        """For each system that gained in-domain and lost significantly on general text, by how much."""
        self.notes: dict[str, str] = {}
        """The same for the systems whose loss may be chance."""
        for found in results.get("trade_offs", []):
            is_shown = {test: self._is_below(found, test, results["baseline"]) for test in found["losses"]}
            listed = self.flags if any(is_shown.values()) else self.notes
            listed[found["system"]] = _in_words(found, is_shown)
        self.doubts = _doubts(results, self.rows)
        """Why the test sets do not show the chosen system to be the best, in sentences."""
        self.spreads = {tuple(systems): list(self._spreads(systems)) for systems in results.get("seeds", [])}
        """For each group of systems that differ only in their seeds, the spread of every score."""

    def _is_below(self, found: TradeOff, test: str, baseline: str) -> bool | None:
        """Whether a loss is significant. None stands for one that was not tested."""
        rows = {name: row for name, own in self.rows.items() for row in own if row["test"] == test}
        if not (row := rows.get(found["system"])) or row["segments"] < FEWEST_TO_TEST:
            return None
        if "bleu_below" in row:
            return found["against"] in row["bleu_below"]
        # An earlier release tested a system only against the baseline.
        return row["bleu_p"] < SIGNIFICANT if found["against"] == baseline and row["bleu_p"] else None

    def _spreads(self, systems: list[str]) -> Iterator[Spread]:
        for place, (test, _) in enumerate(self.columns):
            for metric in (each for each in self.metrics if each.is_in(self.rows[systems[0]][place])):
                values = [metric.score(self.rows[system][place]).value for system in systems]
                yield Spread(test, metric, fmean(values), stdev(values), min(values), max(values))


def _doubts(results: ScoreResults, rows: dict[str, list[ScoreRow]]) -> list[str]:
    """The in-domain test sets decide, or else all of them, by the metric that chose the system."""
    metric = results["choice"]["metric"] if "choice" in results else metric_info("bleu")
    chosen, own = results["best"], rows.get(results["best"], [])
    deciding = [row for row in own if row["role"] == "in-domain"] or own
    doubts = []
    for row in (row for row in deciding if "among_best" in row):
        leaders = [
            system
            for system, scores in rows.items()
            if metric["name"] in scores[own.index(row)].get("among_best", ())
        ]
        start = f"On {row['test']}, by {metric['label']},"
        if chosen not in leaders:
            better = f"the best of {', '.join(leaders)}" if leaders[1:] else "".join(leaders)
            doubts.append(f"{start} {chosen} is significantly worse than {better}.")
        elif others := [system for system in leaders if system != chosen]:
            doubts.append(
                f"{start} the paired test does not show {chosen} to be better than {', '.join(others)}."
            )
    return doubts


def _in_words(found: TradeOff, is_significant: Mapping[str, bool | None]) -> str:
    remarks = {True: "", False: " (not significant)", None: " (not tested)"}
    gains = " and ".join(f"{change:.1f} on {test}" for test, change in found["gains"].items())
    losses = " and ".join(
        f"{-change:.1f} on {test}{remarks[is_significant[test]]}" for test, change in found["losses"].items()
    )
    return f"Against {found['against']}, {found['system']} gains BLEU {gains}, but loses {losses}."


def score_table_text(results: ScoreResults) -> str:
    """Gives the table of scores that `run` prints. It is never wrapped, so a log loses no figure."""
    table = ScoreTable(results)

    def cell(row: ScoreRow, metric: ShownMetric) -> str:
        if not metric.is_in(row):
            return NO_SCORE.rjust(value_widths[metric])
        value, (low, high), _, _ = metric.score(row)
        mark = metric.star(row) or " "
        return f"{metric.rounded(value):>{value_widths[metric]}} ±{metric.rounded((high - low) / 2)}{mark}"

    def cells(row: ScoreRow) -> str:
        published = table.published.get((row["system"], row["test"]))
        shown = " ".join(cell(row, metric).ljust(cell_widths[metric]) for metric in table.metrics)
        return f"{shown}{published:10.1f}" if published else shown

    every_row = [row for rows in table.rows.values() for row in rows]
    value_widths = {
        metric: max(
            5,
            len(metric.label),
            *(len(metric.rounded(metric.score(row).value)) for row in every_row if metric.is_in(row)),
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
    title = "chosen" if table.doubts else "best"
    for system, scores in table.rows.items():
        name = f"{system} ({title})" if system == results["best"] else system
        lines.append([f"{name} !" if system in table.flags else name, *map(cells, scores)])
    legend = (
        f"± is half the 95% interval; * marks a significant difference from {results['baseline']} (paired "
        f"bootstrap, p < {SIGNIFICANT}).\n{results['best'] if table.doubts else 'The best system'} was "
        "chosen on validation data."
    )
    notes = [f"! {flag}" for flag in table.flags.values()] + list(table.notes.values())
    if any(row["segments"] < FEWEST_TO_TEST for row in every_row):
        notes.append(TOO_FEW_TO_TEST)
    for metric in table.metrics:
        if not all(map(metric.is_in, every_row)):
            notes.append(f"{NO_SCORE} marks a test set in which {metric.title} has nothing to score.")
    if table.published:
        notes.append(f"Published BLEU is from {results['published'][0]['source']}; it was not measured here.")
    for systems, spreads in table.spreads.items():
        of_bleu = ", ".join(
            f"{each.in_words} on {each.test}" for each in spreads if each.metric.name == "bleu"
        )
        notes.append(
            f"{' and '.join(systems)} differ only in their seeds. Their BLEU is {of_bleu} (mean ± SD)."
        )
    return "\n".join([aligned(lines), "", *notes, legend, *table.doubts, *table.signatures])
