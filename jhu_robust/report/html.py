"""The reports of a run, a filter and a card. They have no script."""

from collections.abc import Sequence
from typing import NamedTuple

from jhu_robust.metrics.groups import FEWEST_TO_TEST
from jhu_robust.report import run_tables
from jhu_robust.report.breakdowns import is_marked_best
from jhu_robust.report.card import card_exhibits, worst_segments_exhibit
from jhu_robust.report.exhibits import Exhibit
from jhu_robust.report.figures import learning_curve, score_histogram, speed_exhibits, trade_off_exhibits
from jhu_robust.report.pages import render_page
from jhu_robust.report.run_tables import filter_exhibit
from jhu_robust.report.search_tables import stage_1_exhibits, stage_2_exhibits
from jhu_robust.report.studies import (
    StudyResults,
    depth_exhibits,
    domain_exhibits,
    noise_exhibits,
    noised_training_exhibits,
    tuning_exhibits,
    vocabulary_exhibits,
)
from jhu_robust.report.tables import score_table
from jhu_robust.results.card import CardComparison
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import Results
from jhu_robust.results.scores import SIGNIFICANT

_STUDIES = {
    "Vocabulary size": vocabulary_exhibits,
    "Noise": noise_exhibits,
    "Training on noise": noised_training_exhibits,
    "Domain shift": domain_exhibits,
    "Depth": depth_exhibits,
    "Tuning": tuning_exhibits,
}


class RunExhibits(NamedTuple):
    scores: Exhibit
    sections: dict[str, list[Exhibit]]
    """They follow the scores, in this order."""
    first_study: str | None
    """The title of the first section that belongs to Gupta et al.'s studies."""
    card: list[Exhibit]
    validation: list[Exhibit]
    data: Exhibit
    filters: list[Exhibit]
    samples: Exhibit

    @property
    def all(self) -> list[Exhibit]:
        in_sections = (exhibit for exhibits in self.sections.values() for exhibit in exhibits)
        return [
            self.scores,
            *in_sections,
            *self.card,
            *self.validation,
            self.data,
            *self.filters,
            self.samples,
        ]


def run_exhibits(results: Results) -> RunExhibits:
    studies = [StudyResults(results, study) for study in results.get("studies", [])]
    sections = {
        "Variation between seeds": list(run_tables.seed_exhibits(results)),
        "Scores on parts of the test sets": list(run_tables.breakdowns(results)),
        "Stage 1: the search": list(stage_1_exhibits(results)),
        "Stage 2: continued training": list(stage_2_exhibits(results)),
        **{title: [each for study in studies for each in make(study)] for title, make in _STUDIES.items()},
        "Speed and size": list(speed_exhibits(results)),
        "Adaptation without forgetting": list(trade_off_exhibits(results)),
    }
    card = results.get("card")
    return RunExhibits(
        run_tables.score_exhibit(results),
        {title: exhibits for title, exhibits in sections.items() if exhibits},
        next((title for title in _STUDIES if sections[title]), None),
        [*card_exhibits(card), worst_segments_exhibit(card)] if card else [],
        list(run_tables.validation_exhibits(results)),
        run_tables.data_exhibit(results),
        [run_tables.filter_exhibit(each, f"filter-{each['corpus']}") for each in results.get("filters", [])],
        run_tables.sample_exhibit(results),
    )


def render_report(results: Results, exhibits: RunExhibits | None = None, warnings: Sequence[str] = ()) -> str:
    """Giving the `exhibits` spares drawing their figures a second time."""
    return render_page(
        "report.html.jinja",
        results=results,
        warnings=warnings,
        table=score_table(results),
        significant=SIGNIFICANT,
        fewest_to_test=FEWEST_TO_TEST,
        exhibits=exhibits or run_exhibits(results),
        is_marked_best=is_marked_best,
        learning_curve=learning_curve,
        score_histogram=score_histogram,
    )


def render_filter_report(filter: FilteredCorpus, warnings: Sequence[str] = ()) -> str:
    return render_page(
        "filter-report.html.jinja",
        filter=filter,
        warnings=warnings,
        levels=filter_exhibit(filter),
        score_histogram=score_histogram,
    )


def render_card(card: CardComparison) -> str:
    return render_page(
        "card-report.html.jinja", card=card, tables=[*card_exhibits(card), worst_segments_exhibit(card)]
    )
