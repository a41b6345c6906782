"""How fast a system's BLEU falls as noise is added to its input (Gupta et al. 2019, section 3.2)."""

from collections.abc import Mapping, Sequence
from statistics import linear_regression

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.evaluation.measurement import Measurement, Pairs, sides, step_measurement
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.bootstrap import confidence_interval
from jhu_robust.results.studies import NoiseCurve, NoiseSensitivity
from jhu_robust.text.noise.settings import NoiseKind
from jhu_robust.workflow import ENGINE_NEEDS, Context, Input, Step, package_versions


def noise_sensitivity(
    measurement: Measurement, pairs: Pairs, levels: Mapping[NoiseKind, Sequence[float]]
) -> NoiseSensitivity:
    """Measures BLEU on the clean text and at each level of each kind of noise.

    For a kind with several levels, it fits BLEU = beta p + alpha. A beta of -100 is one BLEU for each
    percentage point. Its 95% interval comes from resampling the sentences, the same ones at every level.
    """
    sources, references = sides(pairs)
    noisy = {f"{kind} {p}": measurement.noised(sources, kind, p) for kind in levels for p in levels[kind]}
    evaluation = measurement.scored(measurement.translated({"clean": sources, **noisy}), references)
    bleu, resamples, kinds = evaluation.values("bleu"), evaluation.resamples("bleu"), []
    for kind, probs in levels.items():
        names = [f"{kind} {p}" for p in probs]
        curve: NoiseCurve = {"kind": kind, "levels": list(probs), "bleu": [bleu[name] for name in names]}
        if len(set(probs)) > 1:
            curve["beta"], curve["alpha"] = linear_regression(probs, curve["bleu"])
            by_resample = zip(*(resamples[name] for name in names), strict=True)
            betas = [linear_regression(probs, scores).slope for scores in by_resample]
            curve["beta_ci"] = list(confidence_interval(betas))
        kinds.append(curve)
    return {"clean": bleu["clean"], "kinds": kinds}


class MeasureNoise(Step):
    kind = "noise-sensitivity"
    version = 3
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
            return noise_sensitivity(own, list(stored_pairs(self.test.path)), dict(self.levels))
