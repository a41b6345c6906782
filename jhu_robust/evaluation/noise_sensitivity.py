"""How fast a system's BLEU falls as noise is added to its input (Gupta et al. 2019, section 3.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import linear_regression

from jhu_robust.corpus.stored import stored_pairs
from jhu_robust.engines import Listener
from jhu_robust.evaluation.test_sets import segmenter
from jhu_robust.metrics import ScoringSettings
from jhu_robust.metrics.scoring import resampled_bleu
from jhu_robust.results.studies import NoiseCurve, NoiseSensitivity
from jhu_robust.system import System
from jhu_robust.text.kytea import KyTea
from jhu_robust.text.noise import NoiseKind, NoiseSettings, WordList, add_noise, read_word_list
from jhu_robust.workflow import ENGINE_NEEDS, Context, Input, Step, package_versions


def noise_sensitivity(
    system: System,
    pairs: Sequence[tuple[str, str]],
    levels: Mapping[NoiseKind, Sequence[float]],
    scoring: ScoringSettings,
    *,
    seed: int = 1,
    words: WordList | None = None,
    kytea: KyTea | None = None,
    listener: Listener | None = None,
) -> NoiseSensitivity:
    """BLEU on the clean text and at each level, and for a kind with several levels, BLEU = beta p + alpha.

    A beta of -100 is one BLEU for each percentage point. Its 95% interval comes from resampling the
    sentences, the same ones at every level.
    """
    from jhu_robust.metrics.bootstrap import confidence_interval

    sources, references = [source for source, _ in pairs], [reference for _, reference in pairs]
    conditions = [
        NoiseSettings(kind=kind, prob=p, seed=seed) for kind, probs in levels.items() for p in probs
    ]
    # In one call, a line that noise has spared is translated once.
    texts = chain(sources, *(add_noise(sources, condition, words) for condition in conditions))
    translations = system.translate(texts, listener=listener)
    hypotheses = (list(islice(translations, len(pairs))) for _ in range(len(conditions) + 1))
    scored = iter(resampled_bleu(hypotheses, references, scoring, kytea=kytea))
    clean, kinds = next(scored).score, []
    for kind, probs in levels.items():
        scores, resamples = zip(*islice(scored, len(probs)), strict=True)
        measured: NoiseCurve = {"kind": kind, "levels": list(probs), "bleu": list(scores)}
        if len(set(probs)) > 1:
            beta, alpha = linear_regression(probs, scores)
            betas = [linear_regression(probs, resample).slope for resample in zip(*resamples, strict=True)]
            measured.update({"beta": beta, "alpha": alpha, "beta_ci": list(confidence_interval(betas))})
        kinds.append(measured)
    return {"clean": clean, "kinds": kinds}


@dataclass(frozen=True, eq=False)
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
        with System(self.system.path, threads=context.cores, allow_commands=True) as system:
            return noise_sensitivity(
                system,
                list(stored_pairs(self.test.path)),
                dict(self.levels),
                self.scoring,
                seed=self.seed,
                words=read_word_list(self.words.path) if self.words else None,
                kytea=segmenter(self.kytea),
                listener=context,
            )
