"""What the studies of vocabulary, noise, domain and depth have found."""

from typing import Any, NotRequired

from typing_extensions import TypedDict

from jhu_robust.results.scores import Interval


class StudiedSystem(TypedDict):
    system: str
    vocabulary: str | None
    """`characters`, a size, or None for the vocabulary that the recipe gives the system."""


class Candidate(TypedDict):
    settings: dict[str, Any]
    failure: str | None
    bleu: float | None


class Tuning(TypedDict):
    tried: list[Candidate]
    chosen: int | None
    """The index of the best candidate, or None if all have failed."""


class TuningRow(Tuning):
    system: str


class SeedScores(TypedDict):
    bleu: list[float]
    mean: float
    sd: float | None


class VocabularyRow(StudiedSystem, SeedScores):
    pass


class NoiseCurve(TypedDict):
    """With several levels it has the fitted line BLEU = beta p + alpha."""

    kind: str
    levels: list[float]
    bleu: list[float]
    beta: NotRequired[float]
    alpha: NotRequired[float]
    beta_ci: NotRequired[Interval]


class NoiseSensitivity(TypedDict):
    clean: float
    kinds: list[NoiseCurve]


class Lead(TypedDict):
    """One system's BLEU less another's, with its 95% interval. Level 0 is the clean text."""

    kind: str
    level: float
    lead: float
    ci: Interval


class NoiseRow(StudiedSystem, NoiseSensitivity):
    leads: NotRequired[list[Lead]]
    """Its lead over characters or, if it was trained on noise, over the same system trained on clean text."""


class NoisedTrainingRow(NoiseRow):
    trained_on: str


class DomainDistance(TypedDict):
    test: str
    sentences: int
    unseen: float
    perplexity: float


class DomainDistances(TypedDict):
    estimator: str
    sets: list[DomainDistance]


class Domains(DomainDistances):
    systems: list[StudiedSystem]


class DepthRow(StudiedSystem):
    layers: int
    architecture: str
    failure: NotRequired[str]
    mixtures: NotRequired[list[list[float]] | None]


class Findings(TypedDict):
    """The studies of one system. A study that the recipe does not ask for is None."""

    system: str
    test: str
    subwords: str
    tuning: list[TuningRow]
    vocabulary: list[VocabularyRow] | None
    noise: list[NoiseRow] | None
    noised_training: list[NoisedTrainingRow] | None
    domains: Domains | None
    depth: list[DepthRow] | None
