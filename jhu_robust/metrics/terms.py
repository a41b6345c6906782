"""The share of the source's terms that a translation has."""

from collections.abc import Sequence

from jhu_robust.errors import InputError
from jhu_robust.languages import standard_language
from jhu_robust.metrics.metric import Metric, MetricSetup
from jhu_robust.text.terms.finding import distinct_terms, matching_versions, missing_terms

TERMS = "terms"


class TermRate(Metric):
    """Each source carries its terms, as `with_terms` gives them. A term counts once in a segment."""

    label = "Terms"
    needs_sources = True
    needs_references = False

    def __init__(self, setup: MetricSetup) -> None:
        super().__init__(setup)
        if setup.pair is None:
            raise InputError(f"The metric '{TERMS}' needs the language pair, and a source with its terms.")
        source, self._language = map(standard_language, setup.pair)
        self._terms = [distinct_terms(line, source) for line in setup.sources or ()]

    @classmethod
    def tools(cls) -> dict[str, str]:
        return matching_versions()

    def covers(self, segment: int) -> bool:
        return bool(self._terms[segment])

    def statistics(self, hypotheses: Sequence[str]) -> list[tuple[int, int]]:
        return [
            (len(terms) - len(missing_terms(terms, text, self._language)), len(terms))
            for terms, text in zip(self._terms, hypotheses, strict=True)
        ]

    def score(self, totals: Sequence[float], segments: int) -> float:
        return 100 * totals[0] / totals[1]
