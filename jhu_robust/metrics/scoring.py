"""Scoring systems against references. sacreBLEU and numpy load only when a score is asked for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from jhu_robust.errors import InputError
from jhu_robust.metrics.settings import ScoringSettings
from jhu_robust.text.kytea import KyTea


@dataclass(frozen=True)
class Score:
    """Intervals are at 95%. The p-values are against the baseline: None for itself, or without one."""

    bleu: float
    chrf: float
    signature: str
    chrf_signature: str
    bleu_ci: tuple[float, float]
    chrf_ci: tuple[float, float]
    bleu_p: float | None
    chrf_p: float | None
    segments: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"bleu_ci": list(self.bleu_ci), "chrf_ci": list(self.chrf_ci)}


class Resampled(NamedTuple):
    score: float
    resamples: list[float]


class _Estimate(NamedTuple):
    score: float
    interval: tuple[float, float]
    p: float | None


def corpus_bleu(
    hypotheses: Sequence[str],
    references: Sequence[str],
    settings: ScoringSettings,
    *,
    kytea: KyTea | None = None,
) -> float:
    _check_lengths({"the system": hypotheses}, references)
    return float(_bleu([references], settings, kytea).corpus_score(list(hypotheses), None).score)


def corpus_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    from sacrebleu.metrics.chrf import CHRF

    _check_lengths({"the system": hypotheses}, references)
    return float(CHRF().corpus_score(list(hypotheses), [references]).score)


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> list[float]:
    from sacrebleu.metrics.chrf import CHRF

    _check_lengths({"the system": hypotheses}, references)
    score = CHRF().sentence_score
    return [score(text, [reference]).score for text, reference in zip(hypotheses, references, strict=True)]


def score_systems(
    hypotheses: Mapping[str, Sequence[str]],
    references: Sequence[str],
    settings: ScoringSettings,
    baseline: str | None = None,
    *,
    extra_references: Sequence[Sequence[str | None]] = (),
    kytea: KyTea | None = None,
) -> dict[str, Score]:
    """Score each named system. An extra reference has None for the segments that it does not cover.

    With `kytea`, translations and references are segmented before BLEU. chrF ignores spaces anyway.
    """
    from sacrebleu.metrics.chrf import CHRF

    if not hypotheses:
        raise InputError("There is no system to score.")
    if baseline is not None and baseline not in hypotheses:
        raise InputError(f"The baseline '{baseline}' is not among the systems: {', '.join(hypotheses)}.")
    _check_lengths(hypotheses, references)
    _check_lengths({f"reference {n}": extra for n, extra in enumerate(extra_references, 2)}, references)
    all_references: list[Any] = [references, *extra_references]
    metrics = _bleu(all_references, settings, kytea), CHRF(references=all_references)
    bleu, chrf = (_estimate(metric, hypotheses, settings, baseline) for metric in metrics)
    signature, chrf_signature = (str(metric.get_signature()) for metric in metrics)
    return {
        name: Score(
            bleu=bleu[name].score,
            chrf=chrf[name].score,
            signature=f"{signature}|seg:{kytea.name}" if kytea else signature,
            chrf_signature=chrf_signature,
            bleu_ci=bleu[name].interval,
            chrf_ci=chrf[name].interval,
            bleu_p=bleu[name].p,
            chrf_p=chrf[name].p,
            segments=len(references),
        )
        for name in hypotheses
    }


def resampled_bleu(
    hypotheses: Iterable[Sequence[str]],
    references: Sequence[str],
    settings: ScoringSettings,
    *,
    kytea: KyTea | None = None,
) -> list[Resampled]:
    """For several translations of one test set, all under the same resamples."""

    def checked(texts: Sequence[str]) -> Sequence[str]:
        _check_lengths({"the system": texts}, references)
        return texts

    _check_lengths({}, references)
    return _resample(_bleu([references], settings, kytea), map(checked, hypotheses), settings)


def _bleu(references: Sequence[Sequence[str]], settings: ScoringSettings, kytea: KyTea | None) -> Any:
    from sacrebleu.metrics.bleu import BLEU

    class SegmentingBLEU(BLEU):
        def _preprocess_segment(self, sent: str) -> str:
            return super()._preprocess_segment(kytea.segment(sent) if kytea else sent)

    # `force` only silences a warning about lines that end in " .", as noisy text often does.
    return SegmentingBLEU(tokenize=settings.tokenize, references=references, force=True)


def _check_lengths(texts: Mapping[str, Sequence[str | None]], references: Sequence[str]) -> None:
    # sacreBLEU would stop at the shorter list without a word.
    if not any(reference.strip() for reference in references):
        raise InputError("The reference is empty, so there is nothing to score against.")
    for name, segments in texts.items():
        if len(segments) != len(references):
            raise InputError(
                f"There are {len(segments)} segments for {name}, but {len(references)} in the reference. "
                "Both need the same number."
            )


def _resample(metric: Any, hypotheses: Iterable[Sequence[str]], settings: ScoringSettings) -> list[Resampled]:
    from jhu_robust.metrics import bootstrap

    # sacreBLEU has no public way to per-segment statistics; its own significance test uses these methods.
    statistics = [metric._extract_corpus_statistics(texts, None) for texts in hypotheses]
    totals = bootstrap.resampled_totals(statistics, settings.resamples, settings.seed)
    return [
        Resampled(
            float(metric._aggregate_and_compute(table).score),
            [float(metric._compute_score_from_stats(row).score) for row in rows.tolist()],
        )
        for table, rows in zip(statistics, totals, strict=True)
    ]


def _estimate(
    metric: Any, hypotheses: Mapping[str, Sequence[str]], settings: ScoringSettings, baseline: str | None
) -> dict[str, _Estimate]:
    from jhu_robust.metrics import bootstrap

    scored = dict(zip(hypotheses, _resample(metric, hypotheses.values(), settings), strict=True))
    estimates = {}
    for name, (score, resamples) in scored.items():
        p = None
        if baseline is not None and name != baseline:
            p = bootstrap.p_value(resamples, scored[baseline].resamples, score - scored[baseline].score)
        estimates[name] = _Estimate(score, bootstrap.confidence_interval(resamples), p)
    return estimates
