"""The tables and the page of a robustness card."""

from collections.abc import Iterator, Mapping, Sequence

from jhu_robust.report.card_findings import SystemFindings, card_findings, noise_in_words
from jhu_robust.report.exhibits import Exhibit, Record, render_page, text_exhibit
from jhu_robust.report.latex import one_line
from jhu_robust.report.tables import NO_SCORE, ShownMetric
from jhu_robust.results.card import CardComparison, CardMetric, Condition, Evidence, Phemt, PhenomenonScore
from jhu_robust.wording import wrapped

_PHEMT_ROWS = {
    "test": "Only rows from MTNT's test set are scored.",
    "all": "Rows from MTNT's training and validation sets are scored too, unless a recipe has used them. "
    "They flatter a system that has seen them elsewhere.",
}


class CardPage:
    """A card's findings and tables, by the part of the page that shows them."""

    def __init__(self, card: CardComparison) -> None:
        self.card, self.findings = card, card_findings(card)
        self.findings_table, self.worst = _findings_exhibit(self.findings), _worst_segments_exhibit(card)
        self.sections = {
            "Scores under noise": [scores_exhibit(card), *map(_metric_exhibit, card.get("metrics", []))],
            "Broken outputs": [_faults_exhibit(card)],
            "Links, names and emoji": [_spans_exhibit(card)],
            "Hard Japanese expressions": list(phemt_exhibits(card["phemt"])) if "phemt" in card else [],
        }
        self.tables = [exhibit for exhibits in self.sections.values() for exhibit in exhibits]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [self.findings_table, *self.tables, self.worst]

    def html(self) -> str:
        return render_page("card-report.html.jinja", page=self)

    def text(self) -> str:
        """Gives the first system's findings, each with its example, and then the tables."""
        system, findings, remarks = self.findings[0]
        parts = [
            f"Findings for {system} (worst first):" if findings else f"There are no findings for {system}."
        ]
        for number, finding in enumerate(findings, 1):
            example = (f"   {title + ':':<17}{one_line(text)}" for title, text in finding.rows[:-1])
            parts.append("\n".join([wrapped(f"{number}. {finding.text}"), *example]))
        return "\n\n".join(filter(None, [*parts, wrapped(" ".join(remarks)), *(t.text for t in self.tables)]))


def _findings_exhibit(found: Sequence[SystemFindings]) -> Exhibit:
    rows = [
        (system, number, *row)
        for system, findings, _ in found
        for number, finding in enumerate(findings, 1)
        for row in (("finding", finding.text), *finding.rows)
    ]
    caption = "Where each system breaks, with an example. The worst finding comes first."
    return text_exhibit("card-findings", caption, ("system", "rank", "part", "text"), rows, 1)


def scores_exhibit(card: CardComparison) -> Exhibit:
    table, has_baseline = [["condition", *(each["system"] for each in card["systems"])]], False
    for rows in sorted(_by_condition(card), key=lambda rows: rows[0]["ignores_case"]):
        if rows[0]["ignores_case"] and not has_baseline:
            table.append(["clean, ignoring case", *map(_usual_score, rows)])
            has_baseline = True
        label = _label(rows[0]["condition"] + ", ignoring case" * rows[0]["ignores_case"])
        table.append([label, *map(_score, rows)])
    caption = (
        "BLEU / chrF under each condition. In brackets is the change in BLEU from the same text without the "
        "noise, which is the clean or normalized row above it. p is from a paired bootstrap test of that "
        "change. A noise's level is its chance at each letter, or for misspellings at each listed word."
    )
    return Exhibit("card-scores", caption, _condition_records(card), table)


def _faults_exhibit(card: CardComparison) -> Exhibit:
    table = [["condition", "segments", *(each["system"] for each in card["systems"])]]
    for rows in _by_condition(card):
        table.append([_label(rows[0]["condition"]), f"{rows[0]['segments']:,}", *map(_faults, rows)])
    caption = (
        "The number of outputs that are empty / looping / untranslated. In brackets is the number that kept "
        "the case of their source."
    )
    return Exhibit("card-faults", caption, _condition_records(card), table)


def _by_condition(card: CardComparison) -> Iterator[Sequence[Condition]]:
    return zip(*(each["conditions"] for each in card["systems"]), strict=True)


def _label(condition: str) -> str:
    """The plain words come with the name that options and files have for the noise."""
    return condition if (words := noise_in_words(condition)) == condition else f"{words}\n({condition})"


def _condition_records(card: CardComparison) -> list[Record]:
    return [_record(each["system"], row) for each in card["systems"] for row in each["conditions"]]


def _record(system: str, row: Mapping[str, object]) -> Record:
    return {"system": system, **{key: value for key, value in row.items() if key != "examples"}}


def _spans_exhibit(card: CardComparison) -> Exhibit:
    names, spans = [each["system"] for each in card["systems"]], [each["spans"] for each in card["systems"]]
    table = [
        [f"of {spans[0]['planted']} spans", *names],
        ["reach the output", *(str(each["kept"]) for each in spans)],
        ["in order", *(str(each["in_order"]) for each in spans)],
        ["BLEU of the rest", *(f"{each['rest_bleu']:.1f}{_tested(each)}" for each in spans)],
        ["BLEU without spans", *(f"{each['usual_bleu']:.1f}" for each in spans)],
    ]
    records = [_record(each["system"], each["spans"]) for each in card["systems"]]
    caption = (
        "Links, names and emoji (spans) were inserted into test sentences. The table shows how many reach "
        "the output, and BLEU on the rest of those sentences."
    )
    return Exhibit("card-spans", caption, records, table)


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


def _worst_segments_exhibit(card: CardComparison) -> Exhibit:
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
        rows.setdefault(score["condition"], [_label(score["condition"])]).extend([cell, *tests])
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
    if row["bleu"] == usual or not usual:
        return score
    return f"{score} ({row['bleu'] / usual - 1:+z.0%}){_tested(row)}"


def _usual_score(row: Condition) -> str:
    return f"{row['usual_bleu']:.1f} / " + (f"{row['usual_chrf']:.1f}" if "usual_chrf" in row else NO_SCORE)


def _tested(row: Evidence) -> str:
    return "" if (p := row.get("p")) is None else f"\np = {p:.3f}"


def _faults(row: Condition) -> str:
    kept = "" if row["case_kept"] is None else f" ({row['case_kept']:,})"
    return f"{row['empty']} / {row['looping']} / {row['untranslated']}{kept}"
