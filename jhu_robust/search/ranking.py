"""Which trials are best, by validation BLEU."""

from collections.abc import Iterable
from statistics import fmean

from jhu_robust.search.trial import Trial


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """The finished ones, best first."""
    return sorted((trial for trial in trials if trial.state == "finished"), key=lambda t: -(t.bleu or 0))


def by_vocabulary(trials: Iterable[Trial]) -> list[list[Trial]]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.vocabulary, []).append(trial)
    return list(groups.values())


def best_sharing_a_vocabulary(trials: Iterable[Trial], size: int) -> list[Trial]:
    """The `size` with the highest mean BLEU, or as many as one vocabulary has."""
    groups = [group[:size] for group in by_vocabulary(ranked(trials))]
    return max(groups, key=lambda group: (len(group), fmean(trial.bleu or 0 for trial in group)))


def finalists(trials: Iterable[Trial], top: int, ensemble: int) -> list[Trial]:
    """The `top` best, and any more that it takes to have an ensemble among them."""
    finished = ranked(trials)
    members = best_sharing_a_vocabulary(finished, ensemble)
    return [trial for place, trial in enumerate(finished) if place < top or trial in members]
