"""BLEU and chrF, by sacreBLEU, which is imported only when a score is asked for."""

from collections.abc import Sequence
from typing import Any

from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.workflow import package_versions


class _SacreBleuMetric(Metric):
    """sacreBLEU has no public way to per-segment statistics. Its own significance test uses these methods."""

    _scorer: Any

    @classmethod
    def tools(cls) -> dict[str, str]:
        return package_versions("sacrebleu")

    @property
    def signature(self) -> str:
        return str(self._scorer.get_signature())

    def statistics(self, hypotheses: Sequence[str]) -> Sequence[Sequence[float]]:
        return list(self._scorer._extract_corpus_statistics(hypotheses, None))

    def score(self, totals: Sequence[float], segments: int) -> float:
        return float(self._scorer._compute_score_from_stats(totals).score)


class Bleu(_SacreBleuMetric):
    """With a KyTea model, translations and references are segmented first."""

    label = "BLEU"

    def __init__(self, setup: MetricSetup) -> None:
        from sacrebleu.metrics.bleu import BLEU

        class SegmentingBLEU(BLEU):
            def _preprocess_segment(self, sent: str) -> str:
                return super()._preprocess_segment(setup.kytea.segment(sent) if setup.kytea else sent)

        super().__init__(setup)
        # `force` only silences a warning about lines that end in " .", as noisy text often does.
        self._scorer = SegmentingBLEU(
            tokenize=setup.settings.tokenize, references=_references(setup), force=True
        )

    @property
    def signature(self) -> str:
        return f"{super().signature}|seg:{self.setup.kytea.name}" if self.setup.kytea else super().signature


class Chrf(_SacreBleuMetric):
    """It ignores spaces, and so needs no segmenter."""

    label = "chrF"

    def __init__(self, setup: MetricSetup) -> None:
        from sacrebleu.metrics.chrf import CHRF

        super().__init__(setup)
        self._scorer = CHRF(references=_references(setup))


def _references(setup: MetricSetup) -> list[Any]:
    return [setup.references, *setup.extra_references]
