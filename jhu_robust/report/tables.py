"""The table of scores: a row for each system, in-domain and general sets side by side."""

from typing import Any, NamedTuple

from jhu_robust.report.results import Results

SIGNIFICANT = 0.05


class Column(NamedTuple):
    test: str
    label: str


class ScoreTable(NamedTuple):
    columns: list[Column]
    rows: dict[str, list[dict[str, Any]]]
    signatures: list[str]


def score_table(results: Results) -> ScoreTable:
    first = results["copy_source"]
    columns = [Column(s["test"], s["role"] + (", generated" if s["generated"] else "")) for s in first]
    rows: dict[str, list[dict[str, Any]]] = {}
    for score in first + results["scores"]:
        rows.setdefault(score["system"], []).append(score)
    return ScoreTable(columns, rows, [f"BLEU {first[0]['signature']}", f"chrF {first[0]['chrf_signature']}"])


def score_table_text(results: Results) -> str:
    """Plain text of its natural width, so that a narrow terminal or a log loses no figure."""
    table = score_table(results)

    def cell(score: dict[str, Any], metric: str) -> str:
        low, high = score[f"{metric}_ci"]
        differs = score[f"{metric}_p"] is not None and score[f"{metric}_p"] < SIGNIFICANT
        return f"{score[metric]:5.1f} ±{(high - low) / 2:.1f}{'*' if differs else ' '}"

    lines = [
        ["", *(column.test for column in table.columns)],
        ["", *(f"({column.label})" for column in table.columns)],
        ["system", *[f"{'BLEU':>5}{'chrF':>12}"] * len(table.columns)],
    ]
    for system, scores in table.rows.items():
        name = f"{system} (best)" if system == results["best"] else system
        lines.append([name, *(f"{cell(score, 'bleu')} {cell(score, 'chrf')}" for score in scores)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    legend = (
        f"± is half the 95% interval; * differs from {results['baseline']} (paired bootstrap, "
        f"p < {SIGNIFICANT}).\nThe best system was chosen on validation data."
    )
    rows = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join([*rows, "", legend, *table.signatures])
