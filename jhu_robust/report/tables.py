"""The table of scores: a row for each system, in-domain and general sets side by side."""

from typing import Any, NamedTuple

from jhu_robust.errors import InputError
from jhu_robust.report.results import Results

SIGNIFICANT = 0.05


class Column(NamedTuple):
    test: str
    label: str


class ScoreTable(NamedTuple):
    columns: list[Column]
    rows: dict[str, list[dict[str, Any]]]
    signatures: list[str]
    published: dict[tuple[str, str], float]
    """BLEU by system and test set."""
    flags: dict[str, str]
    """For each system that gained in-domain and lost on general text, by how much."""


def score_table(results: Results) -> ScoreTable:
    first = results["copy_source"]
    columns = [Column(s["test"], s["role"] + (", generated" if s["generated"] else "")) for s in first]
    rows: dict[str, list[dict[str, Any]]] = {}
    for score in first + results["scores"]:
        rows.setdefault(score["system"], []).append(score)
    for system, scores in rows.items():
        if [score["test"] for score in scores] != [column.test for column in columns]:
            raise InputError(f"The results are damaged: '{system}' does not have one score on each test set.")
    return ScoreTable(
        columns,
        rows,
        [f"BLEU {first[0]['signature']}", f"chrF {first[0]['chrf_signature']}"],
        {(figure["system"], figure["test"]): figure["bleu"] for figure in results.get("published", [])},
        {flag["system"]: _in_words(flag) for flag in results.get("trade_offs", [])},
    )


def _in_words(flag: dict[str, Any]) -> str:
    gains, losses = (
        " and ".join(f"{abs(change):.1f} on {test}" for test, change in flag[side].items())
        for side in ("gains", "losses")
    )
    return f"Against {flag['against']}, {flag['system']} gains BLEU {gains}, but loses {losses}."


def score_table_text(results: Results) -> str:
    """Plain text of its natural width, so that a narrow terminal or a log loses no figure."""
    table = score_table(results)

    def cell(score: dict[str, Any], metric: str) -> str:
        low, high = score[f"{metric}_ci"]
        differs = score[f"{metric}_p"] is not None and score[f"{metric}_p"] < SIGNIFICANT
        return f"{score[metric]:5.1f} ±{(high - low) / 2:.1f}{'*' if differs else ' '}"

    def cells(score: dict[str, Any]) -> str:
        published = table.published.get((score["system"], score["test"]))
        return f"{cell(score, 'bleu')} {cell(score, 'chrf')}" + (f"{published:10.1f}" if published else "")

    metrics = f"{'BLEU':>5}{'chrF':>12}" + f"{'published':>16}" * bool(table.published)
    lines = [
        ["", *(column.test for column in table.columns)],
        ["", *(f"({column.label})" for column in table.columns)],
        ["system", *[metrics] * len(table.columns)],
    ]
    for system, scores in table.rows.items():
        name = f"{system} (best)" if system == results["best"] else system
        lines.append([name + " !" * (system in table.flags), *map(cells, scores)])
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
