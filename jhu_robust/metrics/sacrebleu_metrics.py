"""BLEU, chrF, chrF++ and TER, by sacreBLEU, which is imported only when a score is asked for."""

from collections.abc import Callable, Sequence
from typing import Any

from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.metrics.settings import SPLITTING_AT_SPACES
from jhu_robust.workflow import package_versions

_SEGMENTS_AT_ONCE = 200
_VARYING = -1


class _SacreBleuMetric(Metric):
    """sacreBLEU has no public way to per-segment statistics. Its own significance test uses these methods."""

    _scorer: Any
    _segmented_by = ""

    @classmethod
    def tools(cls) -> dict[str, str]:
        return package_versions("sacrebleu")

    @property
    def signature(self) -> str:
        self._scorer.num_refs = self.setup.reference_count or _VARYING
        return "|".join(filter(None, [str(self._scorer.get_signature()), self._segmented_by]))

    def _segment_first(self, name: str, segment: Callable[[str], str]) -> None:
        preprocess = self._scorer._preprocess_segment
        self._scorer._preprocess_segment = lambda text: preprocess(segment(text))
        self._segmented_by = f"seg:{name}"

    def _find_words(self) -> None:
        """Text without spaces is split into the same words as for BLEU."""
        from sacrebleu.metrics.bleu import BLEU

        if kytea := self.setup.kytea:
            self._segment_first(kytea.name, kytea.segment)
        elif (name := self.setup.settings.tokenize) not in SPLITTING_AT_SPACES:
            self._segment_first(name, BLEU(tokenize=name).tokenizer)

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

        super().__init__(setup)
        # `force` only silences a warning about lines that end in " .", as noisy text often does.
        self._scorer = BLEU(tokenize=setup.settings.tokenize, force=True)
        if setup.kytea:
            self._segment_first(setup.kytea.name, setup.kytea.segment)
        # Without the effective order, a segment of three words would always score 0.
        self._of_segments = BLEU(tokenize="none", effective_order=True)

    def segment_score(self, row: Sequence[float]) -> float:
        return float(self._of_segments._compute_score_from_stats(list(map(int, row))).score)


class Chrf(_SacreBleuMetric):
    """It ignores spaces, and so needs no segmenter."""

    label = "chrF"

    def __init__(self, setup: MetricSetup) -> None:
        from sacrebleu.metrics.chrf import CHRF

        super().__init__(setup)
        self._scorer = CHRF()


class ChrfPlusPlus(_SacreBleuMetric):
    """chrF with word unigrams and bigrams too."""

    label = "chrF++"

    def __init__(self, setup: MetricSetup) -> None:
        from sacrebleu.metrics.chrf import CHRF

        super().__init__(setup)
        self._scorer = CHRF(word_order=2)
        self._find_words()


class Ter(_SacreBleuMetric):
    """The edits that turn the translation into the reference, for each 100 words of the reference."""

    label = "TER"
    higher_is_better = False

    def __init__(self, setup: MetricSetup) -> None:
        from sacrebleu.metrics.ter import TER

        super().__init__(setup)
        self._scorer = TER()
        self._find_words()
