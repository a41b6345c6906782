"""What trainings and searches have found."""

from typing import Any, NotRequired

from typing_extensions import TypedDict


class CheckpointRow(TypedDict):
    updates: int
    epochs: float
    perplexity: float
    train_perplexity: float
    learning_rate: float


class TrainingRow(TypedDict):
    """An engine's `TrainResult` as JSON, with the name of the system."""

    system: str
    checkpoints: list[CheckpointRow]
    best: list[int]
    initial_perplexity: float
    stopped_by: str
    parameters: int
    target_tokens: int
    pairs: int
    pairs_left_out: int
    validation_pairs: int
    validation_pairs_left_out: int


class TrialRow(TypedDict):
    trial: str
    number: int
    settings: dict[str, Any]
    state: str
    curve: list[float]
    bleu: float | None
    bleu_all: float | None
    failure: str | None
    origin: NotRequired[str | None]
    """The sampler that drew it, or `enqueued`."""


class SearchMethod(TypedDict):
    sampler: str
    seed: int
    rungs: list[int]


class Search(SearchMethod):
    trials: list[TrialRow]
    finalists: dict[str, str]
    """For each trial that went on to the second stage, the system that this made of it."""
    stage_2_failures: dict[str, str]
    ensemble: list[str]
    one_vocabulary_ensemble: NotRequired[list[str]]
    """The best systems that share a vocabulary, where those of `ensemble` do not."""
    importances: dict[str, float]
    stage_2_settings: NotRequired[dict[str, dict[str, Any]]]
    """For each trial that went on, the rate, the schedule and the searched settings that its stage 2 had."""
