"""The steps that tune a study's systems, and that sum up what they scored."""

from collections.abc import Mapping
from statistics import fmean, stdev
from typing import Any

from jhu_robust.engines.model_files import read_mixtures
from jhu_robust.evaluation.test_sets import segmenter
from jhu_robust.files import stored_lines
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import corpus_bleu
from jhu_robust.results.studies import Candidate, SeedScores, Tuning
from jhu_robust.system.description import model_folder
from jhu_robust.training.train import FAILURE
from jhu_robust.workflow import BESIDE_DRIVER, Context, Input, Step, Summary, package_versions


class ChooseSettings(Step):
    """Chooses among one system's candidate settings, by BLEU on validation sets."""

    kind = "choose-settings"
    needs = BESIDE_DRIVER

    candidates: tuple[dict[str, Any], ...]
    validations: tuple[Input, ...]
    """A candidate that failed has its training in place of a validation."""
    sets: tuple[str, ...]

    def run(self, context: Context) -> Tuning:
        tried: list[Candidate] = [
            {"settings": settings, "failure": outcome.get(FAILURE), "bleu": self._selection_score(outcome)}
            for settings, outcome in zip(
                self.candidates, (each.summary for each in self.validations), strict=True
            )
        ]
        finished = [index for index, each in enumerate(tried) if not each["failure"]]
        return {
            "tried": tried,
            "chosen": max(finished, key=lambda index: tried[index]["bleu"] or 0, default=None),
        }

    def _selection_score(self, outcome: Summary) -> float | None:
        return (
            None if FAILURE in outcome else fmean(s["bleu"] for s in outcome["sets"] if s["set"] in self.sets)
        )


class ScoreSeeds(Step):
    kind = "seeds"
    needs = BESIDE_DRIVER

    reference: Input
    hypotheses: tuple[Input, ...]
    settings: ScoringSettings
    kytea: Input | None

    def tools(self) -> Mapping[str, str]:
        return package_versions("sacrebleu")

    def run(self, context: Context) -> SeedScores:
        references, kytea = list(stored_lines(self.reference.path)), segmenter(self.kytea)
        scores = [
            corpus_bleu(list(stored_lines(file.path)), references, self.settings, kytea=kytea)
            for file in self.hypotheses
        ]
        return {"bleu": scores, "mean": fmean(scores), "sd": stdev(scores) if len(scores) > 1 else None}


class ReadMixtures(Step):
    kind = "mixtures"
    needs = BESIDE_DRIVER

    system: Input

    def run(self, context: Context) -> Summary:
        return {"mixtures": read_mixtures(self.system.path / model_folder(0))}


class Gather(Step):
    """Its summary is `content`, with each input replaced by its own. One under `**` is merged in."""

    kind = "gather"
    needs = BESIDE_DRIVER

    content: dict[str, Any]

    def run(self, context: Context) -> Summary:
        return dict(_filled(self.content))


def _filled(value: Any) -> Any:
    if isinstance(value, Input):
        return value.summary
    if isinstance(value, tuple):
        return list(map(_filled, value))
    if isinstance(value, dict):
        filled = {key: _filled(item) for key, item in value.items()}
        merged = filled.pop("**", {})
        return filled | merged
    return value
