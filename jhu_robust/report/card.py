"""The tables and the page of a robustness card."""

from collections.abc import Iterator

from jhu_robust.report.exhibits import Exhibit, render_page, text_exhibit
from jhu_robust.report.tables import ShownMetric
from jhu_robust.results.card import CardComparison, CardMetric, Condition, Phemt, PhenomenonScore

_PHEMT_ROWS = {
    "test": "Only rows from MTNT's test set are scored.",
    "all": "Rows from MTNT's training and validation sets are scored too, unless a recipe has used them. "
    "They flatter a system that has seen them elsewhere.",
}


def render_card(card: CardComparison) -> str:
    tables = [*card_exhibits(card), worst_segments_exhibit(card)]
    return render_page("card-report.html.jinja", card=card, tables=tables)


def card_exhibits(card: CardComparison) -> Iterator[Exhibit]:
    names, spans = [each["system"] for each in card["systems"]], [each["spans"] for each in card["systems"]]
    records = [{"system": each["system"], **row} for each in card["systems"] for row in each["conditions"]]
    scores, faults = [["condition", *names]], [["condition", "segments", *names]]
    for rows in zip(*(each["conditions"] for each in card["systems"]), strict=True):
        scores.append([rows[0]["condition"] + " *" * rows[0]["ignores_case"], *map(_score, rows)])
        faults.append([rows[0]["condition"], f"{rows[0]['segments']:,}", *map(_faults, rows)])
    caption = (
        "BLEU / chrF under each condition. In brackets is the change in BLEU from the clean or normalised "
        "text. * marks scores that ignore case."
    )
    yield Exhibit("card-scores", caption, records, scores)
    caption = (
        "The number of outputs that are empty / looping / untranslated. In brackets is the number that kept "
        "the case of their source."
    )
    yield Exhibit("card-faults", caption, records, faults)

    table = [
        [f"of {spans[0]['planted']} spans", *names],
        ["reach the output", *(str(each["kept"]) for each in spans)],
        ["in order", *(str(each["in_order"]) for each in spans)],
        ["BLEU of the rest", *(f"{each['rest_bleu']:.1f}" for each in spans)],
        ["BLEU without spans", *(f"{each['usual_bleu']:.1f}" for each in spans)],
    ]
    records = [{"system": each["system"], **each["spans"]} for each in card["systems"]]
    caption = (
        "Links, names and emoji (spans) were inserted into test sentences. The table shows how many reach "
        "the output, and BLEU on the rest of those sentences."
    )
    yield Exhibit("card-spans", caption, records, table)
    yield from map(_metric_exhibit, card.get("metrics", []))
    if "phemt" in card:
        yield from phemt_exhibits(card["phemt"])


def phemt_exhibits(phemt: Phemt) -> Iterator[Exhibit]:
    names = list(dict.fromkeys(score["system"] for score in phemt["scores"]))
    by_phenomenon: dict[str, list[PhenomenonScore]] = {}
    for score in phemt["scores"]:
        by_phenomenon.setdefault(score["phenomenon"], []).append(score)
    accuracies = [["PheMT", "rows", names[0], *(title for name in names[1:] for title in (name, "p"))]]
    losses = [["PheMT", "rows", *(title for name in names for title in (f"{name}, normalised", "loss"))]]
    for phenomenon, scores in by_phenomenon.items():
        accuracies.append([phenomenon, f"{scores[0]['rows']:,}"])
        losses += [accuracies[-1].copy()] if "normalized" in scores[0] else []
        for score in scores:
            accuracies[-1].append("{:.1f} ({:.1f}–{:.1f})".format(score["accuracy"], *score["interval"]))
            if score is not scores[0]:
                accuracies[-1].append(f"{score['p_against_first']:.3f}" if "p_against_first" in score else "")
            if "normalized" in score:
                low, high = score["loss_interval"]
                loss = f"{score['normalized'] - score['accuracy']:z.1f} ({low:z.1f} to {high:z.1f})"
                losses[-1] += [f"{score['normalized']:.1f}", loss]
    records = list(map(_phemt_record, phemt["scores"]))
    caption = (
        "The percentage of translations that have the English expected for a hard Japanese expression, with "
        f"its 95% interval (PheMT, Fujii et al. 2020). {_PHEMT_ROWS[phemt['rows']]}"
    )
    if names[1:]:
        caption += f" p is the p-value of a paired test against {names[0]}, where there are enough rows."
    yield Exhibit("card-phemt", caption, records, accuracies)
    if losses[1:]:
        caption = (
            "The same percentage when the source has the usual form of the expression. The loss is how many "
            "points lower it is on the source as it was written, with its 95% interval."
        )
        yield Exhibit("card-phemt-loss", caption, [each for each in records if "normalized" in each], losses)


def _phemt_record(score: PhenomenonScore) -> dict[str, object]:
    record = {key: value for key, value in score.items() if not key.endswith("interval")}
    record["low"], record["high"] = score["interval"]
    if "loss_interval" in score:
        record["loss_low"], record["loss_high"] = score["loss_interval"]
    return record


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
    header, rows, records = ["condition"], dict[str, list[str]](), []
    for system in dict.fromkeys(score["system"] for score in found["scores"]):
        header += [system, "p (noise)", *([] if system == first else ["p (systems)"])]
    for score in found["scores"]:
        low, high = score["interval"]
        cell = f"{metric.rounded(score['value'])} ({metric.rounded(low)}–{metric.rounded(high)})"
        tests = (f"{p:.3f}" for p in (score["p_against_usual"], score["p_against_first"]) if p is not None)
        rows.setdefault(score["condition"], [score["condition"]]).extend([cell, *tests])
        figures = {key: value for key, value in score.items() if key != "interval"}
        records.append({**figures, "low": low, "high": high})
    caption = (
        f"{metric.label} with its 95% interval. p (noise) is the p-value of a paired test against the same "
        "text without the noise."
    )
    if metric.name == "terms":
        caption += " It is the percentage of the clean source's terms that the translations have."
    if "p (systems)" in header:
        caption += f" p (systems) is that of a test against {first}."
    caption += f" Signature: {found['signature']}"
    return Exhibit(f"card-metric-{metric.name}", caption, records, [header, *rows.values()])


def _score(row: Condition) -> str:
    score, usual = f"{row['bleu']:.1f} / {row['chrf']:.1f}", row["usual_bleu"]
    return score if row["bleu"] == usual or not usual else f"{score} ({row['bleu'] / usual - 1:+z.0%})"


def _faults(row: Condition) -> str:
    kept = "" if row["case_kept"] is None else f" ({row['case_kept']:,})"
    return f"{row['empty']} / {row['looping']} / {row['untranslated']}{kept}"
