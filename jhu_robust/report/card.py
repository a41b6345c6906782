"""The tables and the page of a robustness card."""

from collections.abc import Iterator, Mapping

from jhu_robust.report.exhibits import Exhibit, render_page, text_exhibit
from jhu_robust.report.tables import ShownMetric
from jhu_robust.results.card import CardComparison, CardMetric, Condition, ConditionScore

Table = list[list[str]]
"""As printed, the header first."""

CAPTIONS = {
    "scores": "BLEU / chrF under each condition. "
    "In brackets is the change in BLEU from the clean or normalised text. * marks scores that ignore case.",
    "faults": "The number of outputs that are empty / looping / untranslated. "
    "In brackets is the number that kept the case of their source.",
    "spans": "Links, names and emoji (spans) were inserted into test sentences. "
    "The table shows how many reach the output, and BLEU on the rest of those sentences.",
}


def render_card(card: CardComparison) -> str:
    tables = [*card_exhibits(card), worst_segments_exhibit(card)]
    return render_page("card-report.html.jinja", card=card, tables=tables)


def card_exhibits(card: CardComparison) -> Iterator[Exhibit]:
    for name, table in card_tables(card).items():
        yield Exhibit(f"card-{name}", CAPTIONS[name], card_records(card, name), table)
    yield from map(_metric_exhibit, card.get("metrics", []))


def worst_segments_exhibit(card: CardComparison) -> Exhibit:
    rows = [
        (segment["line"], *row)
        for segment in card["worst"]
        for row in (
            ("source", "", segment["source"]),
            ("reference", "", segment["reference"]),
            *((each["system"], f"{each['chrf']:.0f}", each["text"]) for each in segment["translations"]),
        )
    ]
    caption = f"The worst segments of {card['systems'][0]['system']} on {card['test']}."
    return text_exhibit("card-worst", caption, ("line", "by", "chrF", "text"), rows, 1)


def _metric_exhibit(found: CardMetric) -> Exhibit:
    metric, first = ShownMetric(found["metric"]), found["scores"][0]["system"]
    by_condition: dict[str, list[ConditionScore]] = {}
    for score in found["scores"]:
        by_condition.setdefault(score["condition"], []).append(score)

    def cells(score: ConditionScore) -> list[str]:
        low, high = map(metric.rounded, score["interval"])
        tests = (score["p_against_usual"], score["p_against_first"])
        return [
            f"{metric.rounded(score['value'])} ({low}–{high})",
            *(f"{p:.3f}" for p in tests if p is not None),
        ]

    header = ["condition"]
    for score in next(iter(by_condition.values())):
        header += [score["system"], "p (noise)", *([] if score["system"] == first else ["p (systems)"])]
    table = [
        [name, *(cell for score in scores for cell in cells(score))] for name, scores in by_condition.items()
    ]
    caption = (
        f"{metric.label} with its 95% interval. p (noise) is the p-value of a paired test against the same "
        "text without the noise."
    )
    if "p (systems)" in header:
        caption += f" p (systems) is that of a test against {first}."
    records = [
        {
            **{key: value for key, value in score.items() if key != "interval"},
            "low": score["interval"][0],
            "high": score["interval"][1],
        }
        for score in found["scores"]
    ]
    return Exhibit(
        f"card-metric-{metric.name}", f"{caption} Signature: {found['signature']}", records, [header, *table]
    )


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
