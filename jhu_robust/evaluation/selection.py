"""Choosing the best system. Only validation sets reach these steps."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import cast

from jhu_robust.corpus.stored import SOURCE, TARGET
from jhu_robust.evaluation.test_sets import scoring_needs, segmenter
from jhu_robust.files import stored_lines, write_json
from jhu_robust.metrics import MetricSetup, ScoringSettings
from jhu_robust.metrics.registry import metric_info, metric_versions
from jhu_robust.metrics.scoring import Evaluation, corpus_bleu
from jhu_robust.notices import LOGGER
from jhu_robust.results.scores import Choice, Role, Validation
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Needs, Step, Summary, package_versions

BEST = "best"
VALIDATION_FILE = "validation.json"
VALIDATION_FORMAT = 1


class Validate(Step):
    """One system's BLEU on each validation set. The mean on the sets `choose_on` is its selection score."""

    kind = "validate"
    version = 4

    references: dict[str, Input]
    hypotheses: dict[str, Input]
    roles: dict[str, Role]
    choose_on: tuple[str, ...]
    tokenize: str
    kytea: Input | None
    first_stage: Input | None
    """The validation of the system that this one is built on, before any second stage."""
    max_general_loss: float | None

    def tools(self) -> Mapping[str, str]:
        return package_versions("sacrebleu")

    def slow_imports(self) -> Iterable[str]:
        return ["sacrebleu"]

    def run(self, context: Context) -> Validation:
        settings, kytea = ScoringSettings(tokenize=self.tokenize), segmenter(self.kytea)

        def score(*sets: str) -> float:
            hypotheses, references = (
                [line for name in sets for line in stored_lines(files[name].path)]
                for files in (self.hypotheses, self.references)
            )
            return corpus_bleu(hypotheses, references, settings, kytea=kytea)

        bleu = {name: score(name) for name in self.references}
        before = validation_in(self.first_stage)["sets"] if self.first_stage else []
        loss = max(
            (old["bleu"] - bleu[old["set"]] for old in before if old["role"] == "general"), default=0.0
        )
        summary: Validation = {
            "sets": [{"set": name, "role": self.roles[name], "bleu": value} for name, value in bleu.items()],
            "all": score(*self.references),
            "merit": fmean(bleu[name] for name in self.choose_on),
            "general_loss": loss,
            "loses_too_much": self.max_general_loss is not None and loss > self.max_general_loss,
        }
        write_json(context.output / VALIDATION_FILE, {"format": VALIDATION_FORMAT, **summary})
        return summary


class ChooseBest(Step):
    kind = "choose"
    needs = BESIDE_DRIVER

    validations: dict[str, Input]
    by_metric: Input | None = None
    """The scores that choose, if they are not BLEU."""

    def run(self, context: Context) -> Summary:
        summaries = {name: validation_in(validation) for name, validation in self.validations.items()}
        scores = {name: summary["merit"] for name, summary in summaries.items()}
        if self.by_metric:
            choice = cast(Choice, self.by_metric.summary)
            sign = 1 if choice["metric"]["higher_is_better"] else -1
            scores = {name: sign * score for name, score in choice["scores"].items()}
        best = max(scores, key=lambda name: (not summaries[name]["loses_too_much"], scores[name]))
        if (highest := max(scores, key=scores.__getitem__)) != best:
            loss = summaries[highest]["general_loss"]
            context.warn(
                f"{highest} has the highest validation score, but loses {loss:.1f} BLEU on general text, "
                f"which is more than scoring.max_general_loss allows. So {best} is the best system. "
                "A second stage forgets less with `mix: 1` and `interpolate: true`."
            )
        return {"system": best}


class ChooseLengthPenalty(Step):
    """Takes the penalty with the highest BLEU on all validation sets together, and the first in a tie."""

    kind = "choose-length-penalty"
    needs = BESIDE_DRIVER

    penalties: tuple[float, ...]
    validations: tuple[Input, ...]

    def run(self, context: Context) -> Summary:
        bleu = {
            p: validation_in(each)["all"] for p, each in zip(self.penalties, self.validations, strict=True)
        }
        best = max(bleu, key=bleu.__getitem__)
        tried = ", ".join(f"{score:.1f} with {penalty:g}" for penalty, score in sorted(bleu.items()))
        LOGGER.info("The length penalty is %g. The validation BLEU is %s.", best, tried)
        return {"length_penalty": best}


def validation_in(step: Input) -> Validation:
    return cast(Validation, step.summary)


class ScoreCandidates(Step):
    """Scores the systems by a metric other than BLEU. One step does all, so a model is loaded once."""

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
            by_set.append(Evaluation(texts, setup, [self.metric]).values(self.metric))
        scores = {system: fmean(own[system] for own in by_set) for system in self.translations}
        return {"metric": metric_info(self.metric), "sets": list(self.sets), "scores": scores}
