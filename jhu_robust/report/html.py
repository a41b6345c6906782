"""The report of a run, and that of a filter. They have no script."""

from collections.abc import Sequence

from jhu_robust.report import figures, run_tables, studies
from jhu_robust.report.card import CardPage
from jhu_robust.report.exhibits import Exhibit, render_page
from jhu_robust.report.search_tables import stage_1_exhibits, stage_2_exhibits
from jhu_robust.report.tables import ScoreTable
from jhu_robust.results.filtering import FilteredCorpus
from jhu_robust.results.run import Results
from jhu_robust.results.scores import SIGNIFICANT

_STUDIES = {
    "Vocabulary size": studies.vocabulary_exhibits,
    "Noise": studies.noise_exhibits,
    "Training on noise": studies.noised_training_exhibits,
    "Domain shift": studies.domain_exhibits,
    "Depth": studies.depth_exhibits,
    "Tuning": studies.tuning_exhibits,
}


class RunReport:
    """A run's exhibits, by the part of the report that shows them."""

    def __init__(self, results: Results) -> None:
        self.results, self.table = results, ScoreTable(results)
        self.scores = run_tables.score_exhibit(results, self.table)
        studied = [studies.StudyResults(results, study) for study in results.get("studies", [])]
        self.sections = {
            "Variation between seeds": list(run_tables.seed_exhibits(self.table)),
            "Scores on parts of the test sets": list(run_tables.breakdowns(results, self.table)),
            "Stage 1: the search": list(stage_1_exhibits(results)),
            "Stage 2: continued training": list(stage_2_exhibits(results)),
            **{title: [each for one in studied for each in make(one)] for title, make in _STUDIES.items()},
            "Speed and size": list(figures.speed_exhibits(results)),
            "Adaptation without forgetting": list(figures.trade_off_exhibits(results)),
        }
        self.card = CardPage(results["card"]) if "card" in results else None
        self.validation = list(run_tables.validation_exhibits(results))
        self.data, self.samples = run_tables.data_exhibit(results), run_tables.sample_exhibit(results)
        self.filters = [
            run_tables.filter_exhibit(f, f"filter-{f['corpus']}") for f in results.get("filters", [])
        ]

    @property
    def exhibits(self) -> list[Exhibit]:
        in_sections = (exhibit for exhibits in self.sections.values() for exhibit in exhibits)
        return [
            self.scores,
            *in_sections,
            *(self.card.exhibits if self.card else ()),
            *self.validation,
            self.data,
            *self.filters,
            self.samples,
        ]

    def html(self, warnings: Sequence[str] = ()) -> str:
        return render_page(
            "report.html.jinja",
            results=self.results,
            table=self.table,
            exhibits=self,
            warnings=warnings,
            first_study=next((title for title in _STUDIES if self.sections[title]), None),
            significant=SIGNIFICANT,
            learning_curve=figures.learning_curve,
            score_histogram=figures.score_histogram,
        )


def render_filter_report(filter: FilteredCorpus, warnings: Sequence[str] = ()) -> str:
    return render_page(
        "filter-report.html.jinja",
        filter=filter,
        warnings=warnings,
        levels=run_tables.filter_exhibit(filter),
        score_histogram=figures.score_histogram,
    )
