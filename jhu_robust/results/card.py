"""The robustness card."""

from typing_extensions import TypedDict


class Faults(TypedDict):
    """The numbers of outputs that are broken, whatever their score."""

    empty: int
    looping: int
    untranslated: int


class Condition(Faults):
    condition: str
    segments: int
    ignores_case: bool
    bleu: float
    usual_bleu: float
    """BLEU on the same text without the noise."""
    chrf: float
    case_kept: int | None


class SpanCounts(TypedDict):
    sentences: int
    planted: int
    kept: int
    in_order: int


class Spans(SpanCounts):
    rest_bleu: float
    usual_bleu: float


class Card(TypedDict):
    """One system's card, with its translations of the clean test set."""

    conditions: list[Condition]
    spans: Spans
    translations: list[str]


class SystemCard(TypedDict):
    system: str
    conditions: list[Condition]
    spans: Spans


class ScoredTranslation(TypedDict):
    system: str
    text: str
    chrf: float


class WorstSegment(TypedDict):
    line: int
    source: str
    reference: str
    translations: list[ScoredTranslation]


class CardComparison(TypedDict):
    test: str
    systems: list[SystemCard]
    worst: list[WorstSegment]
