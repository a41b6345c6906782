"""BLEU and chrF, by sacreBLEU, which is imported only when a score is asked for."""

from collections.abc import Sequence
from typing import Any

from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.workflow import package_versions

_SEGMENTS_AT_ONCE = 200
_VARYING = -1


class _SacreBleuMetric(Metric):
    """sacreBLEU has no public way to per-segment statistics. Its own significance test uses these methods."""

    _scorer: Any

    @classmethod
    def tools(cls) -> dict[str, str]:
        return package_versions("sacrebleu")

    @property
    def signature(self) -> str:
        further = zip(*self.setup.extra_references, strict=True)
        counts = {1 + sum(text is not None for text in texts) for texts in further} or {1}
        self._scorer.num_refs = counts.pop() if len(counts) == 1 else _VARYING
        return str(self._scorer.get_signature())

    def statistics(self, hypotheses: Sequence[str]) -> Sequence[Sequence[float]]:
        return self.statistics_of_each([hypotheses])[0]

    def statistics_of_each(self, systems: Sequence[Sequence[str]]) -> Sequence[Sequence[Sequence[float]]]:
        """It takes a few segments at a time, because the n-grams of a reference take 50 kB."""
        streams = [self.setup.references, *self.setup.extra_references]
        tables: list[list[Sequence[float]]] = [[] for _ in systems]
        for start in range(0, len(streams[0]), _SEGMENTS_AT_ONCE):
            part = slice(start, start + _SEGMENTS_AT_ONCE)
            self._scorer._ref_cache = self._scorer._cache_references([stream[part] for stream in streams])
            for table, hypotheses in zip(tables, systems, strict=True):
                table += self._scorer._extract_corpus_statistics(hypotheses[part], None)
        return tables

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
        self._scorer = SegmentingBLEU(tokenize=setup.settings.tokenize, force=True)

    @property
    def signature(self) -> str:
        return f"{super().signature}|seg:{self.setup.kytea.name}" if self.setup.kytea else super().signature


class Chrf(_SacreBleuMetric):
    """It ignores spaces, and so needs no segmenter."""

    label = "chrF"

    def __init__(self, setup: MetricSetup) -> None:
        from sacrebleu.metrics.chrf import CHRF

        super().__init__(setup)
        self._scorer = CHRF()
