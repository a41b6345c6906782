"""Choosing the best system by a metric other than BLEU."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.evaluation.test_sets import scoring_needs, segmenter
from jhu_robust.files import stored_lines
from jhu_robust.metrics import Evaluation, MetricSetup, ScoringSettings
from jhu_robust.metrics.registry import metric_info, metric_versions
from jhu_robust.results.scores import Choice
from jhu_robust.workflow import Context, Input, Needs, Step


@dataclass(frozen=True, eq=False)
class ScoreCandidates(Step):
    """One step scores all the systems, so that a metric's model is loaded once."""

    kind = "score-candidates"

    metric: str
    sets: dict[str, Input]
    """The validation sets that choose."""
    translations: dict[str, Input]
    """For each system, a folder with its translation of each set."""
    settings: ScoringSettings
    kytea: Input | None

    @property
    def needs(self) -> Needs:
        return scoring_needs([self.metric])

    def tools(self) -> Mapping[str, str]:
        return metric_versions([self.metric], self.settings)

    def run(self, context: Context) -> Choice:
        by_set = []
        for name, corpus in self.sets.items():
            sources, references = (list(stored_lines(corpus.path / side)) for side in (SOURCE, TARGET))
            setup = MetricSetup(
                references, self.settings, (), sources, segmenter(self.kytea), context.cores, context
            )
            texts = {system: list(stored_lines(own.path / name)) for system, own in self.translations.items()}
            by_set.append(Evaluation(texts, setup, [self.metric]).resampled(self.metric))
        scores = {system: fmean(own[system].score for own in by_set) for system in self.translations}
        return {"metric": metric_info(self.metric), "sets": list(self.sets), "scores": scores}
