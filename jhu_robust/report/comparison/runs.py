"""The tables of a comparison of two runs."""

import json

from jhu_robust.report.exhibits import Exhibit, Record
from jhu_robust.report.tables import ShownMetric
from jhu_robust.results.comparison import RunComparison

_LONGEST_VALUE = 60


def run_comparison_exhibits(comparison: RunComparison) -> list[Exhibit]:
    """The settings that differ, and then the scores that moved."""
    first, second = comparison["runs"]
    legend = f"A is {first}, and B is {second}."
    rows = [[each["key"], *map(_shown, each["values"])] for each in comparison["settings"]]
    settings = Exhibit(
        "settings",
        f"The settings that differ. {legend}" if rows else "The runs have the same settings.",
        [dict(zip(("setting", "a", "b"), row, strict=True)) for row in rows],
        [["setting", "A", "B"], *([key, *map(_shortened, values)] for key, *values in rows)],
    )
    table = [["system", "test set", "metric", "A", "B", "B − A", "p"]]
    records: list[Record] = []
    for each in comparison["scores"]:
        metric, (before, after), p = ShownMetric.of(each["metric"]), each["values"], each["p"]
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
    return (
        "(none)"
        if value is None
        else value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False)
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
