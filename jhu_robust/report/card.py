"""The tables of a robustness card."""

from collections.abc import Mapping

from jhu_robust.results.card import CardComparison, Condition

Table = list[list[str]]
"""As printed, the header first."""

CAPTIONS = {
    "scores": "BLEU / chrF under each condition, and the share of BLEU lost against the clean or "
    "normalised text. * ignores case.",
    "faults": "Outputs that are empty / looping / untranslated. In brackets, those that kept the case.",
    "spans": "Links, names and emoji put into test sentences, and BLEU on the rest of those sentences.",
}


def card_tables(card: CardComparison) -> dict[str, Table]:
    names = [each["system"] for each in card["systems"]]
    by_condition = list(zip(*(each["conditions"] for each in card["systems"]), strict=True))
    spans = [each["spans"] for each in card["systems"]]
    return {
        "scores": [["condition", *names]]
        + [
            [rows[0]["condition"] + " *" * rows[0]["ignores_case"], *map(_score, rows)]
            for rows in by_condition
        ],
        "faults": [["condition", "segments", *names]]
        + [[rows[0]["condition"], f"{rows[0]['segments']:,}", *map(_faults, rows)] for rows in by_condition],
        "spans": [
            [f"of {spans[0]['planted']} spans", *names],
            ["reach the output", *(str(each["kept"]) for each in spans)],
            ["in order", *(str(each["in_order"]) for each in spans)],
            ["BLEU of the rest", *(f"{each['rest_bleu']:.1f}" for each in spans)],
            ["BLEU without spans", *(f"{each['usual_bleu']:.1f}" for each in spans)],
        ],
    }


def card_records(card: CardComparison, table: str) -> list[Mapping[str, object]]:
    """The unrounded numbers behind one of the tables."""
    return [
        {"system": each["system"], **row}
        for each in card["systems"]
        for row in ([each["spans"]] if table == "spans" else each["conditions"])
    ]


def _score(row: Condition) -> str:
    score, usual = f"{row['bleu']:.1f} / {row['chrf']:.1f}", row["usual_bleu"]
    return score if row["bleu"] == usual or not usual else f"{score} ({row['bleu'] / usual - 1:+z.0%})"


def _faults(row: Condition) -> str:
    kept = "" if row["case_kept"] is None else f" ({row['case_kept']:,})"
    return f"{row['empty']} / {row['looping']} / {row['untranslated']}{kept}"
