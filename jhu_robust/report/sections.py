"""A run's exhibits, by the section of the report that shows them."""

from jhu_robust.report.adaptation import trade_off_exhibits
from jhu_robust.report.card import CAPTIONS, card_records, card_tables
from jhu_robust.report.exhibits import Exhibit
from jhu_robust.report.studies.depth import depth_exhibits
from jhu_robust.report.studies.domains import domain_exhibits
from jhu_robust.report.studies.noise import noise_exhibits, noised_training_exhibits
from jhu_robust.report.studies.results import StudyResults
from jhu_robust.report.studies.vocabulary import tuning_exhibits, vocabulary_exhibits
from jhu_robust.report.tables import score_table
from jhu_robust.results.run import Results

_SECTIONS = {
    "Vocabulary size": vocabulary_exhibits,
    "Noise": noise_exhibits,
    "Training on noise": noised_training_exhibits,
    "Domain shift": domain_exhibits,
    "Depth": depth_exhibits,
    "Tuning": tuning_exhibits,
}


def study_sections(results: Results) -> dict[str, list[Exhibit]]:
    studies = [StudyResults(results, study) for study in results.get("studies", [])]
    sections = {
        title: [each for study in studies for each in make(study)] for title, make in _SECTIONS.items()
    }
    sections["Adaptation without forgetting"] = list(trade_off_exhibits(results))
    return {title: exhibits for title, exhibits in sections.items() if exhibits}


def score_exhibit(results: Results) -> Exhibit:
    """The report has a fuller form of it."""
    scores = score_table(results)
    table = [["system", *(column.test for column in scores.columns)]]
    table += [
        [name, *(" / ".join(each.rounded(each.score(row).value) for each in scores.metrics) for row in rows)]
        for name, rows in scores.rows.items()
    ]
    keys = ("system", "test", "role", "generated", *(metric.name for metric in scores.metrics), "signature")
    records = [{key: dict(row)[key] for key in keys} for rows in scores.rows.values() for row in rows]
    labels = " / ".join(metric.label for metric in scores.metrics)
    generated = " Some of the text is generated." if any(record["generated"] for record in records) else ""
    return Exhibit("scores", f"{labels} for {results['pair']}.{generated}", records, table)


def card_exhibits(results: Results) -> list[Exhibit]:
    card = results.get("card")
    return [
        Exhibit(f"card-{name}", CAPTIONS[name], card_records(results["card"], name), table)
        for name, table in (card_tables(card) if card else {}).items()
    ]
