"""Drawing new settings with Optuna's samplers. The studies here live in memory alone."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.samplers import BaseSampler, GridSampler, RandomSampler, TPESampler
from optuna.trial import create_trial

from jhu_robust.search.settings import Choices, Sampler, vocabulary_of
from jhu_robust.search.trial import Trial

_TPE_ATTEMPTS = 20
_GOOD_SHARE = 0.25

optuna.logging.set_verbosity(optuna.logging.ERROR)


def distributions(choices: Choices) -> dict[str, BaseDistribution]:
    return {key: CategoricalDistribution(values) for key, values in choices.items()}


def draw(choices: Choices, sampler: Sampler, seed: int, earlier: Sequence[Trial], count: int) -> list[Trial]:
    """No setting comes twice. Random and grid draws are the same whether made at once or in parts."""
    trials = list(earlier)
    plain = _asked(choices, GridSampler(choices, seed) if sampler == "grid" else RandomSampler(seed), [])
    evidence = [(trial, trial.first_bleu or 0.0) for trial in earlier]
    for number in range(len(earlier), len(earlier) + count):
        candidates = plain
        if sampler == "tpe" and evidence:
            # Once TPE proposes only what was tried, a random draw takes over.
            guided = _asked(choices, TPESampler(seed=(seed + number) % 2**32, n_startup_trials=1), evidence)
            candidates = chain(islice(guided, _TPE_ATTEMPTS), plain)
        taken = [trial.settings for trial in trials]
        settings = next(settings for settings in candidates if settings not in taken)
        trials.append(Trial(number, settings, vocabulary_of(settings)))
    return trials[len(earlier) :]


def importances(choices: Choices, trials: Sequence[Trial]) -> dict[str, float]:
    """PED-ANOVA (Watanabe et al. 2023): how much each setting sets the best quarter apart. They sum to 1."""
    evidence = [(trial, trial.bleu) for trial in trials if trial.bleu is not None]
    if len({bleu for _, bleu in evidence}) < 3:
        return {}
    evaluator = PedAnovaImportanceEvaluator(target_quantile=_GOOD_SHARE)
    found = get_param_importances(_study(choices, RandomSampler(), evidence), evaluator=evaluator)
    return {key: float(share) for key, share in found.items()}


def _asked(
    choices: Choices, sampler: BaseSampler, evidence: Sequence[tuple[Trial, float]]
) -> Iterator[dict[str, Any]]:
    study = _study(choices, sampler, evidence)
    while True:
        yield study.ask(distributions(choices)).params


def _study(choices: Choices, sampler: BaseSampler, evidence: Sequence[tuple[Trial, float]]) -> optuna.Study:
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(
        create_trial(params=trial.settings, distributions=distributions(choices), value=bleu)
        for trial, bleu in evidence
    )
    return study
