"""A run's tables of scores, validation, data and samples."""

from collections.abc import Iterator, Sequence
from itertools import product

from jhu_robust.report.breakdowns import BOLD_MEANS, breakdown_exhibits
from jhu_robust.report.exhibits import Exhibit, Record, text_exhibit
from jhu_robust.report.tables import NO_SCORE, Row, ScoreTable, ShownMetric
from jhu_robust.results.filtering import FilteredCorpus, PairGroup
from jhu_robust.results.run import Results
from jhu_robust.results.scores import MetricScore


def score_exhibit(results: Results, scores: ScoreTable) -> Exhibit:
    """The report draws this table itself. The exhibit gives the same as CSV and LaTeX."""
    labels = {each["system"]: each.get("label") for each in results["systems"]}
    published = ["published\nBLEU"] * bool(scores.published)
    header, spans = _header(scores, published)
    table, records = [["system", *header]], list[Record]()
    for system, rows in scores.rows.items():
        title = f"{system} (chosen)" if system == results["best"] else system
        table.append(["\n".join(filter(None, [title, labels.get(system)]))])
        for row in rows:
            bleu = scores.published.get((system, row["test"]))
            table[-1] += [_full_cell(row, metric, len(scores.rows)) for metric in scores.metrics]
            table[-1] += [str(bleu or "") for _ in published]
            record = _score_record(row, scores) | {"chosen": int(system == results["best"])}
            record |= {"baseline": results["baseline"], "label": labels.get(system)}
            records.append(record | ({"published_bleu": bleu} if published else {}))
    caption = [
        f"Scores for {results['pair']}. {results['best']} was chosen on validation data.",
        *scores.doubts,
        f"{BOLD_MEANS} Below each score are its 95% interval and a paired test against "
        f"{results['baseline']}; * marks a significant difference.",
        *scores.flags.values(),
        *scores.notes.values(),
    ]
    if published:
        caption.append(f"Published figures are from {results['published'][0]['source']}.")
    if any(record["generated"] for record in records):
        caption.append("Some of the text is generated.")
    return Exhibit("scores", " ".join(caption), records, table, spans=spans, signatures=scores.signatures)


def _full_cell(row: Row, metric: ShownMetric, systems: int) -> str:
    cell = metric.cell(row, systems)
    return type(cell)("\n".join([cell, *metric.small_print(row)])) if metric.is_in(row) else cell


def _score_record(row: Row, scores: ScoreTable) -> dict[str, object]:
    keys = ("system", "test", "role", "generated", *(each.name for each in scores.metrics), "signature")
    record = {key: row.get(key) for key in (*keys, "segments")}
    for metric in (each for each in scores.metrics if each.is_in(row)):
        _, (low, high), p, signature = metric.score(row)
        figures = {"low": low, "high": high, "p": p, "among_best": int(metric.is_best(row, len(scores.rows)))}
        record |= {f"{metric.name}_{key}": value for key, value in figures.items()}
        record[MetricScore.keys(metric.name)[-1]] = signature
    return record


def seed_exhibits(scores: ScoreTable) -> Iterator[Exhibit]:
    if not (spreads := scores.spreads):
        return
    header, spans = _header(scores)
    table = [["systems", *header]]
    for systems, own in spreads.items():
        cells = {(each.test, each.metric): each.in_words for each in own}
        places = product((column.test for column in scores.columns), scores.metrics)
        table.append([", ".join(systems), *(cells.get(place, NO_SCORE) for place in places)])
    records: list[Record] = [
        {"systems": " ".join(systems), "seeds": len(systems), **each._asdict(), "metric": each.metric.name}
        for systems, own in spreads.items()
        for each in own
    ]
    caption = (
        "The mean and the standard deviation of systems that differ only in their seeds. The paired test "
        "does not allow for this variation, so a difference between systems that is smaller than it may be "
        "chance."
    )
    yield Exhibit("seeds", caption, records, table, spans=spans)


def _header(scores: ScoreTable, further: Sequence[str] = ()) -> tuple[list[str], list[tuple[str, int]]]:
    """Gives the titles of the metrics, and of the test sets above them."""
    metrics = [*(metric.label for metric in scores.metrics), *further]
    return metrics * len(scores.columns), [
        ("", 1),
        *((f"{column.test}\n{column.label}", len(metrics)) for column in scores.columns),
    ]


def breakdowns(results: Results, scores: ScoreTable) -> Iterator[Exhibit]:
    for place, column in enumerate(scores.columns):
        rows = {system: own[place] for system, own in scores.rows.items()}
        yield from breakdown_exhibits(rows, scores.metrics, results["baseline"], column.test)


def validation_exhibits(results: Results) -> Iterator[Exhibit]:
    generated = {corpus["corpus"] for corpus in results["corpora"] if corpus["generated"]}
    sets = {row["set"]: row["role"] for row in results["validation"]}
    bleu = {(row["system"], row["set"]): row["bleu"] for row in results["validation"]}
    titles = (f"{name}\n{role}{', generated' if name in generated else ''}" for name, role in sets.items())
    table = [["system", *titles]]
    for system in dict.fromkeys(row["system"] for row in results["validation"]):
        table.append([system, *(f"{bleu[system, name]:.1f}" for name in sets)])
    yield Exhibit("validation", "BLEU on the validation sets.", results["validation"], table)
    if choice := results.get("choice"):
        metric, found = ShownMetric(choice["metric"]), choice["scores"].items()
        table = [["system", metric.label], *([system, metric.rounded(score)] for system, score in found)]
        caption = (
            f"The scores by which {results['best']} was chosen: {metric.label} on "
            f"{' and '.join(choice['sets'])}."
        )
        yield Exhibit(
            "choice", caption, [{"system": name, metric.name: score} for name, score in found], table
        )


def data_exhibit(results: Results) -> Exhibit:
    corpora = results["corpora"]
    rules = list(dict.fromkeys(rule for corpus in corpora for rule in corpus["dropped"]))
    table = [
        ["corpus", "use", "pairs read", *(f"{rule.replace('_', ' ')}\ndropped" for rule in rules), "kept"]
    ]
    for each in corpora:
        name = f"{each['corpus']}\ngenerated" if each["generated"] else each["corpus"]
        dropped = (f"{each['dropped'][rule]:,}" if rule in each["dropped"] else "" for rule in rules)
        table.append([name, each["use"], f"{each['read']:,}", *dropped, f"{each['kept']:,}"])
    records = [
        {key: value for key, value in each.items() if key != "dropped"} | each["dropped"] for each in corpora
    ]
    return Exhibit("data", "The number of pairs read, dropped and kept, by corpus.", records, table)


def sample_exhibit(results: Results) -> Exhibit:
    rows = [
        (sample["test"], sample["line"], name, text)
        for sample in results["samples"]
        for name, text in (
            ("source", sample["source"]),
            ("reference", sample["reference"]),
            *sample["translations"].items(),
        )
    ]
    return text_exhibit(
        "samples", "Evenly spaced lines of each test set.", ("test", "line", "by", "text"), rows, 1
    )


def filter_exhibit(filter: FilteredCorpus, name: str = "filter") -> Exhibit:
    groups: list[tuple[str, PairGroup]] = [(f"{g['above']:g} to {g['up_to']:g}", g) for g in filter["levels"]]
    groups += [(group["reason"], group) for group in filter["rejected"]]
    rows = [
        (title, group["pairs"], sample["score"], sample["source"], sample["target"])
        for title, group in groups
        for sample in group["samples"]
    ]
    caption = f"Random pairs of {filter['corpus']} at each level of the filter's score."
    return text_exhibit(name, caption, ("level", "pairs", "score", "source", "target"), rows, 2)
