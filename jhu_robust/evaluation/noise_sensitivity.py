"""How fast a system's BLEU falls as noise is added to its input (Gupta et al. 2019, section 3.2)."""

from collections.abc import Mapping, Sequence
from operator import sub
from statistics import linear_regression
from typing import NamedTuple

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.evaluation.measurement import Measurement, Pairs, sides, step_measurement
from jhu_robust.files import read_json, write_json
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.bootstrap import confidence_interval
from jhu_robust.results.studies import Lead, NoiseCurve, NoiseSensitivity
from jhu_robust.text.noise.settings import NoiseKind
from jhu_robust.workflow import BESIDE_DRIVER, ENGINE_NEEDS, Context, Input, Step, Summary, package_versions

_Levels = Mapping[NoiseKind, Sequence[float]]
_CLEAN, _SCORES = "clean", "scores.json"


class _Scores(NamedTuple):
    """BLEU on the whole test set and on each resample of it, by the name of the noise."""

    bleu: Mapping[str, float]
    resamples: Mapping[str, Sequence[float]]


def noise_sensitivity(measurement: Measurement, pairs: Pairs, levels: _Levels) -> NoiseSensitivity:
    """Measures BLEU on the clean text and at each level of each kind of noise.

    For a kind with several levels, it fits BLEU = beta p + alpha. A beta of -100 is one BLEU for each
    percentage point. Its 95% interval comes from resampling the sentences, the same ones at every level.
    """
    return _sensitivity(_under_noise(measurement, pairs, levels), levels)


def _under_noise(measurement: Measurement, pairs: Pairs, levels: _Levels) -> _Scores:
    sources, references = sides(pairs)
    noisy = {_name(kind, p): measurement.noised(sources, kind, p) for kind in levels for p in levels[kind]}
    evaluation = measurement.scored(measurement.translated({_CLEAN: sources, **noisy}), references)
    return _Scores(evaluation.values("bleu"), evaluation.resamples("bleu"))


def _name(kind: str, level: float) -> str:
    return f"{kind} {level}"


def _sensitivity(scores: _Scores, levels: _Levels) -> NoiseSensitivity:
    (bleu, resamples), kinds = scores, []
    for kind, probs in levels.items():
        names = [_name(kind, p) for p in probs]
        curve: NoiseCurve = {"kind": kind, "levels": list(probs), "bleu": [bleu[name] for name in names]}
        if len(set(probs)) > 1:
            curve["beta"], curve["alpha"] = linear_regression(probs, curve["bleu"])
            by_resample = zip(*(resamples[name] for name in names), strict=True)
            betas = [linear_regression(probs, scores).slope for scores in by_resample]
            curve["beta_ci"] = list(confidence_interval(betas))
        kinds.append(curve)
    return {"clean": bleu[_CLEAN], "kinds": kinds}


class MeasureNoise(Step):
    kind = "noise-sensitivity"
    version = 4
    needs = ENGINE_NEEDS

    system: Input
    test: Input
    levels: tuple[tuple[NoiseKind, tuple[float, ...]], ...]
    seed: int
    words: Input | None
    scoring: ScoringSettings
    kytea: Input | None
    versions: dict[str, str]

    def tools(self) -> Mapping[str, str]:
        return package_versions("sacrebleu")

    def run(self, context: Context) -> NoiseSensitivity:
        with step_measurement(context, self.system, self.scoring, self.kytea, self.words, self.seed) as own:
            scores = _under_noise(own, list(stored_pairs(self.test.path)), dict(self.levels))
        write_json(context.output / _SCORES, scores._asdict())
        return _sensitivity(scores, dict(self.levels))


class CompareUnderNoise(Step):
    """Adds to a system's summary its lead over another. They share their resamples, so the test is paired."""

    kind = "noise-lead"
    needs = BESIDE_DRIVER

    measured: Input
    against: Input
    """Both are `MeasureNoise`, with the same test set, noise and scoring."""

    def run(self, context: Context) -> Summary:
        own, other = (_Scores(**read_json(each.path / _SCORES)) for each in (self.measured, self.against))

        def lead(kind: str, level: float) -> Lead:
            name = _name(kind, level) if level else _CLEAN
            interval = confidence_interval(list(map(sub, own.resamples[name], other.resamples[name])))
            return {
                "kind": kind,
                "level": level,
                "lead": own.bleu[name] - other.bleu[name],
                "ci": [*interval],
            }

        summary = self.measured.summary
        leads = [lead(each["kind"], level) for each in summary["kinds"] for level in (0, *each["levels"])]
        return {**summary, "leads": leads}
